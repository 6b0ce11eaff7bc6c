import subprocess
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner
from PIL import Image

import hmmteach as ht
from hmmteach.cli import main
from tests.needs import needs

ALGORITHMS = ("forward", "backward", "posterior", "viterbi", "em")
AWKWARD = ["</script>", r"50% $_&#{\}"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ht.save(
        ht.examples.clinic.replace(states=AWKWARD, symbols=["<i>", "$x$", "é日~^"]), "awkward.toml"
    )
    return tmp_path


def solve(*arguments, fails=False):
    result = CliRunner().invoke(main, ["solve", *arguments], catch_exceptions=False)
    assert result.exit_code == fails, result.output
    return result.stderr if fails else result.stdout


def test_the_terminal_shows_the_worked_table():
    lines = solve("clinic", "normal cold dizzy", "--algorithm", "viterbi").splitlines()
    assert lines[4].split() == ["2", "dizzy", "0.00588", "0.01512", "healthy", "healthy", "fever"]
    assert lines[-1] == "Best path: healthy healthy fever"
    assert "L = 907/25000" in solve("clinic", "normal cold dizzy", "--reading", "fractions")


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_labels_stay_text_in_the_terminal_and_in_svg(algorithm, folder):
    assert all(label in solve("awkward.toml", "<i> $x$", "-a", algorithm) for label in AWKWARD)
    solve("awkward.toml", "<i> $x$", "-a", algorithm, "-o", "step.svg")
    text = "".join(ElementTree.parse(folder / "step.svg").getroot().itertext())
    assert all(label in text for label in AWKWARD)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_tikz_compiles_and_pdf_holds_the_labels(algorithm):
    needs("pdflatex"), needs("pdftotext")
    solve("awkward.toml", "<i> $x$ é日~^", "-a", algorithm, "-o", "tikz.tex")
    solve("awkward.toml", "<i> $x$ é日~^", "-a", algorithm, "-o", "direct.pdf")
    subprocess.run(["pdflatex", "-halt-on-error", "-interaction=batchmode", "tikz.tex"], check=True)
    for name in ("tikz.pdf", "direct.pdf"):
        text = subprocess.run(["pdftotext", name, "-"], capture_output=True, check=True).stdout
        assert b"50%" in text and b"script" in text


def test_png_and_gif(folder):
    solve("clinic", "normal cold", "-o", "step.png", "--step", "3")
    solve("clinic", "normal cold", "-o", "all.gif")
    with Image.open("step.png") as picture, Image.open("all.gif") as animation:
        assert picture.convert("L").getextrema()[0] < 60
        assert animation.n_frames == 6


@pytest.mark.parametrize("name", ["out.tex", "out.html", "out.png", "out.pdf"])
def test_only_an_unedited_export_is_replaced(name, folder):
    solve("casino", "66", "-o", name)
    solve("casino", "61", "-o", name)
    edited = b"mine" + ((folder / name).read_bytes())
    (folder / name).write_bytes(edited)
    assert "--overwrite" in solve("casino", "66", "-o", name, fails=True)
    assert (folder / name).read_bytes() == edited
    solve("casino", "66", "-o", name, "--overwrite")


@pytest.mark.parametrize(
    ("model", "inline", "saved"),
    [
        ("casino", "6616", "66\r\n\r\n16\r\n"),
        ("casino", "6616", "\ufeffRolls of 3 May\nroll\n6\n6\n1\n6\n"),
        ("casino", "6616", "throw;face\n1;6\n2;6\n3;1\n4;6\n;\n"),
        ("casino", "6616", "1,6\n2,6\n3,1\n4,6\n"),
        ("clinic", "cold dizzy", 'day,"how"\nMonday,"Cold"\nTuesday,"DIZZY"\n'),
        ("gc_content", "ACGT????", ">x\r\nacgt\r\nNNRY\r\n"),
        ("ice_cream", "233", "day;eaten\n1;2\n2;3\n3;3\n# June\n \n"),
        ("ice_cream", "233", "day eaten\n1 2\n2 3\n3 3"),
        ("casino", "2331", "11,2\n12,3\n13,3\n14,1"),
        ("clinic", "cold ? cold", "day,how\n1,cold\n2,\n3,cold\n"),
        ("nile", "1120 813.5", "flow\n1120\n813,5\n"),
        ("gc_content", "ACG", "data\nA\nC\nG"),
        ("gc_content", "ACGT", "# a comment\nDNA\nACGT\n"),
    ],
)
def test_observations_as_people_save_them(model, inline, saved, folder):
    (folder / "data.txt").write_bytes(saved.encode())
    assert solve(model, "data.txt") == solve(model, inline)


@pytest.mark.parametrize(
    ("model", "saved", "message"),
    [
        ("casino", "667\n16\n", "line 1: '7'"),
        ("clinic", "dizy\ncold\n", "line 1: 'dizy'"),
        ("casino", "a,b\n6,1\n6,1\n", "2 columns"),
        ("casino", ">a\n66\n>b\n1\n", "2 sequences"),
        ("casino", "\n", "empty"),
        ("clinic", "day,how\n1,ill\n2,cold\n3,cold\n", "line 2: 'ill'"),
        ("casino", "1,2,,3", "line 1 has an empty cell"),
    ],
)
def test_a_doubtful_file_is_refused(model, saved, message, folder):
    (folder / "data.txt").write_text(saved)
    assert message in solve(model, "data.txt", fails=True)


def test_a_comma_can_be_a_symbol(folder):
    ht.save(ht.examples.clinic.replace(symbols=["the", ",", "dog"]), "words.toml")
    (folder / "data.txt").write_text("the\ndog\n,\nthe")
    assert solve("words.toml", "data.txt") == solve("words.toml", "the dog , the")


def test_mistaken_names_are_explained():
    assert "no file rolls.txt" in solve("casino", "rolls.txt", fails=True)
    assert "casino, umbrella" in solve("kasino", "66", fails=True)
    assert ".svg, .pdf" in solve("casino", "66", "-o", "x.docx", fails=True)
    assert "from 0 to 5" in solve("casino", "66", "-o", "x.svg", "--step", "9", fails=True)


def test_a_books_notation_and_logarithms():
    options = ["-a", "viterbi", "--base", "2", "--notation", "durbin"]
    header, _, first, *_, total, _, _ = solve("gc_content", "GGCACTGAA", *options).splitlines()
    assert header.split()[:4] == ["i", "symbol", "log_2", "v_high(i)"]
    assert first.split()[:4] == ["1", "G", "−2.737", "−3.322"]
    assert total == "log_2 P(x, π*) = −24.487"
    assert solve("casino", "6").startswith("n ")  # the notation was for that command alone
    assert "rabiner" in solve("casino", "6", "--notation", "rabbiner", fails=True)
    assert "logarithms" in solve("casino", "6", "--base", "2", "--reading", "symbols", fails=True)


def test_counts_and_measurements(folder):
    (folder / "flows.csv").write_text("year,flow\n1871,1100\n")
    assert solve("nile", "flows.csv", "--column", "flow").endswith("L = 0.00151 (a density)\n")
    assert "not a count" in solve("earthquakes", "13 2.5", fails=True)


def test_slides(folder):
    solve("casino", "66", "--steps", "1-2, 5", "-o", "talk.tex")
    assert (folder / "talk.tex").read_text().count(r"\only<") == 3
    assert "give -o" in solve("casino", "66", "--steps", "all", fails=True)


def test_the_options_that_a_question_offers_work(folder):
    (folder / "flows.csv").write_text("Jahr;n\n1871;1.120\n1872;963\n;2.083\n")
    question = solve("nile", "flows.csv", fails=True)
    assert '--last-line=3 --decimal=","  gives 1120, 963' in question
    assert solve("nile", "flows.csv", "--last-line=3", "--decimal=,") == solve("nile", "1120 963")


def test_a_models_features_are_read_by_their_names(folder):
    emission = ht.DiagonalGaussian([[0, 5], [9, 1]], [[1, 1], [1, 1]], features=["a", "b"])
    ht.save(ht.HMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], emission), "two.toml")
    (folder / "two.csv").write_text("b,c,a\n5,7,0\n1,2,9\n")
    assert solve("two.toml", "two.csv", "-a", "viterbi").endswith("Best path: 0 1\n")
