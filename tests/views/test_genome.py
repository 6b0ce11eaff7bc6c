from xml.etree import ElementTree

import numpy as np
import pytest
from markupsafe import Markup

import hmmteach as ht
from hmmteach import bio, views
from hmmteach.views.drawing.scene import Area, Text, leaves
from hmmteach.views.drawing.svg import svg_file
from hmmteach.views.genome.profile_charts import letter_stack
from hmmteach.views.genome.track_scene import LEFT, RIGHT, Tracks

CASINO, ROLLS = ht.examples.casino, ht.examples.casino_rolls
PROFILE = bio.profile_from_alignment(bio.fn3()[:78])


@pytest.fixture(scope="module")
def genes():
    return bio.find_genes(bio.chlamydia()[:30_000])


def texts(scene):
    return [shape.text for shape, _, _ in leaves(scene.shapes) if isinstance(shape, Text)]


def shown(result):
    return result._repr_mimebundle_()["text/html"]


def window(view):
    return view.window.start, view.window.stop


def test_a_group_adds_up_its_states():
    dna, model = bio.human_mhc()[8_000:12_000], bio.cpg_model()
    tracks = Tracks(model, dna, {"island": bio.ISLAND_STATES})
    expected = ht.posterior(model, dna)[:, :4].sum(axis=1)
    np.testing.assert_allclose(tracks.posterior[0], expected, atol=1e-6)
    assert bio.runs(tracks.on_path[0]) == bio.cpg_islands(dna) != []


def test_dragging_clicking_and_keys_move_the_window():
    view, third = views.tracks(CASINO, ROLLS), (RIGHT - LEFT) / 3
    view.respond(x=LEFT + 2 * third, y=80, to=LEFT + third)
    assert window(view) == (100, 200)
    view.respond(move="right")
    assert window(view) == (150, 250)
    view.respond(x=RIGHT, y=10, to=RIGHT)
    assert window(view) == (200, 300)
    for _ in range(5):
        view.respond(move="in", x=RIGHT)
    assert window(view) == (284, 300)
    assert "".join(texts(view.still())).count(ROLLS[284:]) == 1
    view.respond(x=RIGHT + 5, y=80, to=RIGHT + 5)
    assert view.mark == view.position.value == 299
    view.respond(move="whole")
    assert window(view) == (0, 300)


@pytest.mark.parametrize("algorithm", ["viterbi", "forward", "posterior"])
def test_the_gene_models_trellis_opens_anywhere(genes, algorithm):
    view, path = views.tracks(genes, window=(0, 500)), ht.viterbi(genes.model, genes.triplets).path
    view.algorithm.value = algorithm
    for n in (1_793, 0, 29_999, 3_583, *range(5, 30_000, 2_999)):
        view.position.value = n
        animation = view.player.animation
        assert view.problem.html == ""
        assert animation.origin + animation.column_of(view.player.step) == n
        assert path[n] in animation.model.states and animation.J <= 17
        assert n in view.window
    view.position.value = 30_000
    assert "no position 30,000" in view.problem.html


@pytest.mark.parametrize("n", [98, 246])
def test_a_profiles_trellis_shows_the_true_posterior_and_a_remainder(n):
    model = bio.profile_from_alignment(bio.kinases()).model
    protein = bio.protein(bio.chlamydia(), bio.chlamydia_genes()[304])[14:]
    view = views.tracks(model, protein, groups={"first": ["M1"]}, at=n)
    view.algorithm.value = "posterior"
    animation, gamma = view.player.animation, ht.posterior(model, protein)[n]
    shown = texts(animation.still(animation.frame_at(n + 1 - animation.origin)))
    assert model.states[gamma.argmax()] in shown
    assert {f"{value:.4g}" for value in np.sort(gamma)[-3:]} <= set(shown)
    assert f"other {animation.hidden} states" in view.caption.html


def test_each_record_shows_its_own_genes():
    genes = bio.find_genes([bio.chlamydia()[:6_000], bio.chlamydia()[6_000:9_000]])
    data = views.tracks(genes, record="sequence2").data
    assert len(data) == 3_000 and len(views.tracks(genes).data) == 6_000
    assert data.annotation["predicted"] == [gene for gene in genes if gene.record == "sequence2"]
    for gene in data.annotation["predicted"]:
        assert data.on_path[int(gene.strand < 0), gene.start : gene.end - 2].all()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: views.tracks(CASINO), "model and its observations"),
        (lambda: views.tracks(PROFILE.model, "MKV"), "groups="),
        (lambda: views.tracks(CASINO, ROLLS, groups={"x": ["crooked"]}), "crooked"),
        (lambda: views.tracks(CASINO, ROLLS, window=(300, 400)), "0 to 299"),
        (lambda: views.tracks(CASINO, ROLLS, annotation=[(1, 2)]), "Region"),
        (lambda: views.tracks(bio.find_genes("ACGT"), record="x"), "No record"),
        (lambda: views.profile(PROFILE, at=81), "1 to 80"),
        (lambda: views.logo(PROFILE, 5, 4), "first ≤ last"),
        (lambda: views.lengths({"none": []}), "at least one"),
        (lambda: views.cpg_tables(CASINO), "eight"),
    ],
)
def test_bad_input_is_refused(call, cause):
    with pytest.raises(ht.InputError, match=cause):
        call()


def test_a_logos_letters_are_as_tall_as_their_probabilities():
    profile = bio.profile_from_alignment(["A"], alphabet="AW", pseudocounts=0)
    profile.match[0] = 0.25, 0.75
    letters = [
        shape for shape in letter_stack(profile, 1, 0, 100, 10, 100) if isinstance(shape, Area)
    ]
    spans = [(min(ys), max(ys)) for ys in ([p[1] for p in a.points if p] for a in letters)]
    np.testing.assert_allclose(spans, [(75, 100), (0, 75)], atol=0.5)


def test_reading_frames_show_each_frames_translation():
    shown = texts(views.reading_frames("ATGAAATAGC"))
    assert [text for text in shown if len(text) == 1 or text in ("start", "stop")] == [
        *"ATGAAATAGC", "start", "stop", "E", "K", "N", "I", "stop", "S",
        *"TACTTTATCG", "A", "L", "Y", "I", "F", "F", "S", "H",
    ]  # fmt: skip


def test_a_row_is_traced_through_the_states():
    view = views.row_as_path(["WK--D", "WR--E", "WKGSD", "F---D"], row=3)
    assert view.still().description.endswith("begin → M1 → M2 → I2 → I2 → M3 → end.")
    assert "G S" in texts(view.still())
    view.row.value = 4
    assert "begin → M1 → D2 → M3 → end" in view.canvas.html


def test_the_tracks_count_from_the_notations_first_time():
    view = views.tracks(CASINO, ROLLS, at=20, notation="rabiner")
    assert view.position.value == 21 and "t = 13 to 29" in view.caption.html
    assert "position 1 to 300" in view.still().description
    view.position.value = 300
    assert view.mark == 299


def test_every_view_and_result_makes_a_figure_and_saves(genes, tmp_path):
    everything = [
        *(
            genes,
            bio.compare_genes(genes, genes),
            bio.fn3()[:3],
            PROFILE,
            PROFILE.align(bio.fn3()[0]),
        ),
        *(book := bio.textbook_profile(["AG-C", "A-TC"]), views.row_as_path(book)),
        *(views.tracks(CASINO, ROLLS), views.gc_windows("ACGT" * 50, 20), views.profile(PROFILE)),
        *(views.logo(PROFILE, 1, 5), views.gene_diagram(genes), views.reading_frames("ATGTAA")),
        views.cpg_tables(bio.cpg_model()),
    ]
    charts = [views.codon_usage(genes), views.lengths({"genes": genes}), views.scores({"a": [1]})]
    for number, view in enumerate(everything + charts):
        views.save(view, tmp_path / f"{number}.svg")
        assert ElementTree.parse(tmp_path / f"{number}.svg").findall(".//{*}text")
        views.save(view, tmp_path / f"{number}.tex")
        assert views.figure(view).get_figwidth() > 1
    assert views.figure(charts[1]).axes[0].get_xlabel() == "length in bases"


def test_folding_the_diagram_multiplies_along_the_deletes():
    view = views.profile(PROFILE, at=23)
    opens, closes = PROFILE.moves.match[22, 2], PROFILE.moves.delete[23, 0]
    assert {"D24", f"{opens:.3g}", f"{closes:.3g}"} <= set(texts(view.still()))
    view.folded.value = True
    assert f"{opens * closes:.3g}" in texts(view.still())
    assert "D24" not in view.canvas.html


def test_every_picture_is_finite_and_inside_its_frame(genes):
    tiny = bio.profile_from_alignment(["W"])
    scenes = [
        views.tracks(genes, annotation=bio.chlamydia_genes(), at=9).still(),
        views.tracks(CASINO, "6").still(),
        views.gc_windows("NNNNACGT" * 9, 2).still(),
        *(views.profile(p, folded=f).still() for p in (PROFILE, tiny) for f in (False, True)),
        *map(views.logo, (PROFILE, tiny)),
        views.logo(bio.profile_from_alignment(["TATAAT", "TACGAT"])),
        *map(views.reading_frames, ("A", "CCATGGATGCTAACTAAGTCAT", "ACGN" * 15)),
        *(views.row_as_path(rows, 1).still() for rows in (["W"], ["AG---C", "A-AG-C", "--AAA-"])),
        views.gene_diagram(genes),
        views.codon_usage(genes),
        views.base_pairs({"a": "AAAA", "b": bio.lambda_phage()}),
        views.lengths({"genes": genes}, geometric=True),
        views.scores({"a": [1, -np.inf], "b": []}),
    ]
    for scene in scenes:
        drawn = ElementTree.fromstring(svg_file(scene))
        assert not any("nan" in part.get("d", "") for part in drawn.iter())
        for shape, dx, dy in leaves(scene.shapes):
            points = [shape[:2]] if hasattr(shape, "x") else filter(None, shape.points)
            assert all(
                0 <= x + dx <= scene.width and 0 <= y + dy <= scene.height for x, y in points
            )


def test_an_alignment_to_a_profile_shows_its_gaps():
    profile = bio.profile_from_alignment(["WCHYFLWPCHDKWYNC"])
    page = Markup(shown(profile.align("WCHYFWPCHDAAKWYNC"))).striptags()
    assert "consensus WCHYFLWPCHD..KWYNC" in page and "protein WCHYF-WPCHDaaKWYNC" in page


def test_results_show_their_figures(genes):
    assert f"{len(genes)} genes in 30,000 bases" in shown(genes)
    assert "0 genes" in shown(bio.find_genes("ACGT"))
    assert "1.000" in shown(bio.compare_genes(genes, genes))
    assert "80 match states" in shown(PROFILE)
    assert "98 sequences in 117 columns" in shown(bio.fn3())
    assert "background fits better" in shown(PROFILE.align("KKKKKKKKKKKKKKKK"))


def test_names_from_files_stay_text():
    name = "<b>&x</b>"
    pages = [
        shown(bio.Alignment((name,), ("MK<",))),
        shown(bio.find_genes([bio.Record(name, bio.chlamydia()[:4_000]), "ACGT"])),
        views.tracks(CASINO, ROLLS, annotation={name: [bio.Region(0, 99, 1, name)]}).surface.html,
    ]
    assert all("&lt;b&gt;" in page and name not in page for page in pages)
