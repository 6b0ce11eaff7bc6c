"""Every view and result as a figure and as a file."""

import subprocess
import sys
from functools import cache
from pathlib import Path
from xml.etree.ElementTree import fromstring

import nbformat
import numpy as np
import pytest
from matplotlib.figure import Figure

import hmmteach as ht
from hmmteach import bio, homework, symbolic, views
from hmmteach import examples as ex
from hmmteach.symbolic import identities, verdicts
from hmmteach.symbolic.proofs import distributions
from tests.needs import needs

CLINIC, ROLLS = (ex.clinic, ex.clinic_visits), ex.casino_rolls[:60]
CLAIM = "P(Y_2 | Y_0, Y_1) = P(Y_2 | Y_1)"
PROOF = "P(X[n] | Y[n])\n= P(X[n], Y[n]) / P(Y[n])  # conditional probability"
AWKWARD = ex.umbrella.replace(states=[r"\input{x}", "50% $_&"], symbols=["<b>x</b>", "{0}#"])


@cache
def genes():
    return bio.find_genes(bio.chlamydia()[:40_000], rounds=1)


@cache
def profile():
    return bio.profile_from_alignment(bio.fn3()[:8])


def dna():
    return bio.lambda_phage()[:3000]


def worksheet():
    path = Path(__file__).parents[1] / "released" / "classroom" / "hw1-s1.ipynb.txt"
    [code] = (cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code")
    return eval(code.splitlines()[-1])


VIEWS = {
    **{
        name: lambda name=name: getattr(views, name)(*CLINIC)
        for name in ("forward", "backward", "posterior", "viterbi", "baum_welch", "edit")
    },
    "likelihood_surface": lambda: views.likelihood_surface(*CLINIC, iterations=2, restarts=1),
    "all_paths": lambda: views.all_paths(*CLINIC),
    "solution": lambda: views.solution(*CLINIC, "viterbi"),
    "compare_paths": lambda: views.compare_paths(*CLINIC, mine=["fever"] * 3),
    "beliefs": lambda: views.beliefs(ex.casino, ROLLS, "loaded", truth=ex.casino_dice[:60]),
    "cost": views.cost,
    "underflow": lambda: views.underflow(ex.casino, ROLLS),
    "diagram": lambda: views.diagram(ex.clinic),
    "folded": lambda: views.folded(views.forward(*CLINIC)),
    "source": lambda: views.source(ht.filtered, formula=r"\frac{\alpha_n(j)}{\sum_i \alpha_n(i)}"),
    "densities": lambda: views.densities(ex.earthquakes, ex.earthquakes_counts),
    "guessing_game": lambda: views.guessing_game(),
    "progress": lambda: views.progress(),
    "prove": lambda: views.prove(1),
    "reading_frames": lambda: views.reading_frames(dna()[:30]),
    "row_as_path": lambda: views.row_as_path(["AC-G", "ACTG", "A--G"]),
    "worksheet": worksheet,
    "independence": lambda: views.independence(1),
    "checker": lambda: views.checker(CLAIM),
    "find_the_error": lambda: views.find_the_error(),
    "binary_channel": lambda: views.binary_channel(),
    "channel_forecast": lambda: views.channel_forecast(),
    "channel_exercise": lambda: views.channel_exercise("a"),
    "exercises": lambda: views.exercises("03-forward"),
    "base_pairs": lambda: views.base_pairs({"lambda": dna()}),
    "codon_usage": lambda: views.codon_usage(genes()),
    "cpg_tables": lambda: views.cpg_tables(bio.cpg_model()),
    "gc_windows": lambda: views.gc_windows(dna(), 100),
    "gene_diagram": lambda: views.gene_diagram(genes()),
    "lengths": lambda: views.lengths({"genes": genes()}),
    "logo": lambda: views.logo(profile()),
    "profile": lambda: views.profile(profile()),
    "scores": lambda: views.scores({"some": [1.0, 5.0, 6.0]}),
    "tracks": lambda: views.tracks(ex.casino, ROLLS),
}
RESULTS = {
    "HMM": lambda: AWKWARD,
    "family": lambda: ex.nile,
    "Step": lambda: list(ht.viterbi_steps(*CLINIC))[1],
    "Sample": lambda: ht.sample(ex.casino, 20, seed=0),
    "Decoding": lambda: ht.viterbi(*CLINIC),
    "EMStep": lambda: next(ht.em_steps(*CLINIC)),
    "Training": lambda: ht.baum_welch(*CLINIC, 3),
    "Forecast": lambda: ht.forecast(ex.nile, ex.nile_flows, 3),
    "Bootstrap": lambda: ht.bootstrap(ht.baum_welch(ex.nile, ex.nile_flows), 10),
    "Residuals": lambda: ht.residuals(ex.earthquakes, ex.earthquakes_counts[:20]),
    "Verdict": lambda: symbolic.verify(CLAIM),
    "Counterexample": lambda: symbolic.verify(CLAIM).counterexample,
    "Proof": lambda: symbolic.check_proof(PROOF),
    "proposition": lambda: symbolic.proposition(1),
    "Expansion": lambda: symbolic.expand("P(Y_1 | X_1, X_0) = P(Y_1 | X_1)", N=1, J=2),
    "checked table": lambda: homework.check_table(
        *CLINIC, "forward", [[0.3, 0.04], [1, 2], [3, 4]]
    ),
    "Identity": lambda: identities.forward(1),
    "QuasiLikelihood": lambda: identities.quasi_likelihood(*CLINIC),
    "Distribution": lambda: distributions.failing_distribution(verdicts.read_claim(CLAIM)),
    "Trial": lambda: homework.check_function(lambda model, o: None, "forward"),
    "StateComparison": lambda: ht.compare_states(ex.nile_flows, 2, "gaussian"),
    "TextbookProfile": lambda: bio.textbook_profile(["AC-G", "ACTG", "A--G"]),
    "Alignment": lambda: bio.fn3()[:4],
    "Profile": profile,
    "Hit": lambda: profile().align(bio.fn3()[9]),
    "Prediction": genes,
    "Comparison": lambda: bio.compare_genes(genes(), genes()),
}
EVERYTHING = VIEWS | RESULTS


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_no_view_is_left_out():
    assert {*VIEWS, "figure", "save"} == {*views.__all__}


@pytest.mark.parametrize("name", EVERYTHING)
def test_everything_is_a_figure_and_a_file(name, tmp_path):
    view = EVERYTHING[name]()
    for suffix in ("svg", "tex", "html"):
        views.save(view, f"it.{suffix}")
    picture = fromstring((tmp_path / "it.svg").read_bytes())
    assert len("".join(picture.itertext())) > 5
    assert "object at 0x" not in (tmp_path / "it.html").read_text("utf-8")
    assert "[U+" not in (tmp_path / "it.tex").read_text("utf-8")
    figure = views.figure(view)
    assert isinstance(figure, Figure) and figure.axes
    figure.savefig("it.png", dpi=40)


@pytest.mark.parametrize("name", ["HMM", "proposition", "solution", "source", "exercises"])
def test_the_latex_compiles(name, tmp_path):
    needs("pdflatex")
    views.save(EVERYTHING[name](), "it.tex")
    done = subprocess.run(["pdflatex", "-halt-on-error", "it.tex"], capture_output=True, input=b"")
    assert done.returncode == 0, done.stdout[-800:]


def test_a_chart_has_axes_with_its_data():
    [ax] = views.figure(views.beliefs(ex.casino, ROLLS, "loaded")).axes
    filtered, smoothed = ax.lines
    assert (filtered.get_label(), ax.get_title()) == ("filtered", "P(loaded)")
    assert list(smoothed.get_xdata()) == list(range(60))
    assert np.allclose(smoothed.get_ydata(), ht.posterior(ex.casino, ROLLS)[:, 1], atol=1e-11)


def test_views_go_into_a_persons_own_subplots(tmp_path):
    figure = Figure()
    chart, diagram, several = figure.subplots(3)
    assert views.figure(views.cost(), chart) is figure and len(chart.lines) == 2
    views.figure(ex.clinic, ax=diagram)
    views.figure(views.binary_channel(), several)
    assert len(figure.axes) == 3 and several.child_axes[0].lines
    views.save(figure, "mine.pdf")
    assert (tmp_path / "mine.pdf").read_bytes().startswith(b"%PDF")


def test_a_table_is_saved_as_a_table(tmp_path):
    views.save(ex.clinic, "model.tex")
    assert r"healthy & 0.7 & 0.3 \\" in (tmp_path / "model.tex").read_text("utf-8")
    views.save(ex.clinic, "model.tex", notation={"transition_table": "T"})
    assert r"\textit{T} from row" in (tmp_path / "model.tex").read_text("utf-8")


def test_a_formula_cannot_run_commands(tmp_path):
    views.save(views.source(ht.filtered, formula=r"x \input{notes}"), "it.tex")
    assert r"\input" not in (tmp_path / "it.tex").read_text("utf-8")


@pytest.mark.parametrize("name", RESULTS)
def test_an_untrusted_notebook_has_an_image_of_every_picture(name):
    page = RESULTS[name]()._repr_mimebundle_()["text/html"]
    assert page.count('<svg class="hmm-scene') - page.count('"hmm-scene hmm-narrow') == page.count(
        "<img "
    )


@pytest.mark.parametrize(
    ("view", "name", "words"),
    [
        (0.5, "it.pdf", "float draws nothing"),
        (ex.clinic, "it.toml", "use hmmteach.save"),
        (ex.clinic, "mine.svg", "not an unedited export"),
    ],
)
def test_refusals(view, name, words, tmp_path):
    (tmp_path / "mine.svg").write_text("mine", encoding="utf-8")
    with pytest.raises(ht.InputError, match=words):
        views.save(view, name)


def test_showing_views_needs_no_matplotlib():
    code = """if True:
        import sys
        sys.modules.update(matplotlib=None, PIL=None, numba=None)
        from hmmteach import examples as ex, views
        editor = views.edit(ex.clinic, ex.clinic_visits)
        for view in (editor, views.baum_welch(editor), views.likelihood_surface(editor)):
            view._ipython_display_()
        views.save(ex.clinic, "clinic.svg")
    """
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)
