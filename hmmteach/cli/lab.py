"""`hmmteach lab`: put the course in a work folder and open it."""

import itertools
import zipfile
import zlib
from pathlib import Path

import click

from hmmteach.cli.listing import echo_reasons
from hmmteach.course import deliver, shipped
from hmmteach.errors import InputError
from hmmteach.inputs.files import naming
from hmmteach.inputs.listing import listed
from hmmteach.inputs.safe_write import write_atomically

DEFAULT_FOLDER = "hmm-course"
_ZIP = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("arguments", nargs=-1, metavar="[FOLDER] [-- JUPYTERLAB OPTIONS]")
@click.option("--copy-only", is_flag=True, help="Fill the folder, but do not start JupyterLab.")
@click.option(
    "--load",
    type=click.Path(path_type=Path),
    help="Bring in the zip from the live site's Download my work.",
)
@click.option("--save", type=_ZIP, help="Write your edits and answers to a zip, and stop.")
@click.option(
    "--allow",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="With --save: put this file or folder in, even if it is private. It can be repeated.",
)
def lab(
    arguments: tuple[str, ...],
    copy_only: bool,
    load: Path | None,
    save: Path | None,
    allow: tuple[Path, ...],
) -> None:
    """Open the course in JupyterLab.

    The notebooks and exercises are copied to FOLDER (by default hmm-course) for you to work in.
    Files that you have changed are never overwritten.
    """
    if arguments and not arguments[0].startswith("-"):
        folder_name, *options = arguments
    else:
        folder_name = DEFAULT_FOLDER
        options = list(arguments)
    folder = Path(folder_name).expanduser().resolve()
    course = shipped()
    if allow and not save:
        raise click.UsageError("--allow needs --save.")
    if save:
        _save(folder, save, allow)
        return
    if load and load.is_dir():  # Safari unpacks a zip as it downloads it
        raise InputError(f"{load} is a folder. Make a zip of that folder, and load the zip.")
    messages = deliver(folder, course)
    if load:
        from hmmteach.work_zip import load_work

        with naming(load):
            messages += load_work(load.read_bytes(), folder, course)
    for message in messages:
        click.echo(message)
    click.echo(f"The course is in {folder}")
    if not copy_only:
        first_notebook = next(iter(course))
        _start_jupyterlab(folder, first_notebook, options)


def _start_jupyterlab(folder: Path, first_notebook: str, options: list[str]) -> None:
    """Run JupyterLab in the folder. The user's own options take the place of our defaults."""
    from jupyterlab.labapp import LabApp

    defaults = {
        "ServerApp.root_dir": folder,
        "LabApp.default_url": f"/lab/tree/{first_notebook}",
        "MappingKernelManager.transport_encryption": "auto",  # or other users could listen in
    }
    unset = [f"--{name}={value}" for name, value in defaults.items() if name not in str(options)]
    LabApp.launch_instance(argv=[*unset, *options])


def _save(folder: Path, file: Path, allowed: tuple[Path, ...]) -> None:
    """Write the work in the folder to a zip, and say what went in and what did not."""
    from hmmteach.privacy.guard import shown
    from hmmteach.unzipping import is_saved_work
    from hmmteach.work_zip import gather_work

    if not folder.is_dir():
        raise InputError(f"There is no work folder at {folder}.")
    is_taken = file.is_file() and file.stat().st_size > 0
    if is_taken and not is_saved_work(file):
        raise InputError(f"{file} already exists. Choose another name, or delete that file.")
    work = gather_work(folder, shipped(), allowed)
    if file.resolve().is_relative_to(folder):  # nobody expects a zip to hold itself
        work.left_out.pop(file.resolve().relative_to(folder).as_posix(), None)
    # The earlier zip may have come from the live site, and hold work that is nowhere else.
    if is_taken and not _has_nothing_but(file, work.files):
        moved = _move_aside(file)
        click.echo(f"The earlier {file.name} is kept as {moved.name}.")
    write_atomically(file, work.zipped(), private=True)

    click.echo(f"Put in: {listed(work.files) or 'nothing'}.")
    if work.held_back or work.left_out:
        click.echo("Left out of the zip, and still in the work folder:")
        echo_reasons(work.held_back | work.left_out)
    if work.held_back:
        example = shown(folder / min(work.held_back))
        click.echo(
            "To put in a private file, name it or its folder, as in "
            f'--allow "{example}". Then share the zip with no student.'
        )
    click.echo(f"Your work is in {file}. The live site's Load button reads it.")


def _has_nothing_but(earlier: Path, files: dict[str, bytes]) -> bool:
    """Is every file in the earlier zip also among `files`, with the same content?"""
    try:
        with zipfile.ZipFile(earlier) as archive:
            return all(files.get(name) == archive.read(name) for name in archive.namelist())
    except (zipfile.BadZipFile, zlib.error, EOFError):
        return False


def _move_aside(file: Path) -> Path:
    """Rename a file to the first free name such as "work (earlier 1).zip", and give that path."""
    names = (file.with_stem(f"{file.stem} (earlier {number})") for number in itertools.count(1))
    with naming(file):
        return file.rename(next(name for name in names if not name.exists()))
