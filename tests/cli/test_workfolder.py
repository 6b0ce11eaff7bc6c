from hmmteach.cli.workfolder import deliver


def test_an_upgrade_brings_new_notebooks_and_keeps_edits(tmp_path):
    def release(version, *names):
        for name in names:
            (tmp_path / name).write_text(f"{name} {version}")
        return list(deliver(work, {name: tmp_path / name for name in names}))

    def contents():
        return {path.name: path.read_text() for path in work.glob("*.ipynb")}

    work = tmp_path / "work"
    release(1, "edited.ipynb", "untouched.ipynb", "deleted.ipynb")
    (work / "edited.ipynb").write_text("mine")
    (work / "deleted.ipynb").unlink()
    assert release(1, "edited.ipynb", "deleted.ipynb") == []
    assert (contents()["edited.ipynb"], contents()["deleted.ipynb"]) == ("mine", "deleted.ipynb 1")

    [message] = release(2, "edited.ipynb", "untouched.ipynb", "added.ipynb")
    assert "edited-new.ipynb" in message
    (work / "edited-new.ipynb").write_text("mine too")
    assert release(2, "edited.ipynb") == []
    release(3, "edited.ipynb")
    assert contents() == {
        "edited.ipynb": "mine",
        "edited-new.ipynb": "mine too",
        "edited-new2.ipynb": "edited.ipynb 3",
        "untouched.ipynb": "untouched.ipynb 2",
        "added.ipynb": "added.ipynb 2",
        "deleted.ipynb": "deleted.ipynb 1",
    }
