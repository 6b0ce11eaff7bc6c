import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hmmteach as ht
from hmmteach import bio
from tests.needs import needs

CategoricalHMM = needs("hmmlearn.hmm").CategoricalHMM

dna = st.text("ACGT", min_size=1, max_size=90)


def spans(regions):
    return [(region.start, region.end) for region in regions]


def test_lambda_is_learned_and_cut_as_hmmlearn_does_it():
    a, b = [[0.999, 0.001], [0.001, 0.999]], [[0.2, 0.3, 0.3, 0.2], [0.3, 0.2, 0.2, 0.3]]
    guess = ht.HMM([0.5, 0.5], a, b, symbols="ACGT")
    ours = ht.baum_welch(guess, [bio.lambda_phage()], 15, fixed={"initial"}).model
    peer = CategoricalHMM(
        2, n_iter=15, tol=0, implementation="scaling", params="te", init_params=""
    )
    peer.startprob_, peer.transmat_, peer.emissionprob_ = np.full(2, 0.5), np.array(a), np.array(b)
    codes = np.array([["ACGT".index(base)] for base in bio.lambda_phage()])
    np.testing.assert_allclose(ours.emission, peer.fit(codes).emissionprob_, atol=1e-6)
    regions = bio.runs(ht.viterbi(ours, bio.lambda_phage()).path == 0)
    assert regions == bio.runs(peer.predict(codes) == 0)
    assert len(regions) == 3


def test_the_cpg_model_has_durbins_tables_and_the_lengths_asked_for():
    model = bio.cpg_model(island_length=500, spacing=20_000)
    a = model.transition
    assert (a[1, 2], a[5, 6]) == pytest.approx((0.274, 0.078), abs=1e-3)
    np.testing.assert_allclose(a[:4, 4:].sum(axis=1), 1 / 500)
    np.testing.assert_allclose(a[4:, :4].sum(axis=1), 1 / 20_000)
    assert [state[0] for state in ht.viterbi(model, "GATTACA").path] == list("GATTACA")


def test_a_planted_island_is_found_in_place_through_odd_letters():
    def drawn(first, length):
        chain = ht.HMM(np.eye(8)[first], bio.cpg_model(1e12, 1e12).transition, np.eye(8))
        return "".join("ACGT"[j % 4] for j in ht.sample(chain, length, seed=length).path)

    sequence = "N" * 1000 + drawn(4, 4000).lower() + drawn(0, 800) + drawn(4, 3000)
    [island] = bio.cpg_islands(sequence)
    assert (island.start, island.end) == pytest.approx((5000, 5800), abs=60)


@given(st.text("ACGGCTN", min_size=1, max_size=90), st.integers(2, 20))
def test_the_window_rule_is_its_definition(sequence, window):
    covered = [False] * len(sequence)
    for at in range(len(sequence) - window + 1):
        part = sequence[at : at + window]
        c, g = part.count("C"), part.count("G")
        if c + g > window / 2 and c * g and part.count("CG") * window / (c * g) > 0.6:
            covered[at : at + window] = [True] * window
    assert bio.cpg_islands_by_window(sequence, window) == bio.runs(covered)


def test_counting_leaves_out_uncertain_bases():
    np.testing.assert_allclose(bio.gc_content("GCANNNt", 3), [1, 2 / 3, 1 / 2, 0, np.nan, 0, 0])
    assert bio.pair_ratios("ACNCANAC")[0, 1] == pytest.approx(2 / (2 * 2 / 3))
    assert spans(bio.runs([True, False, True, True])) == [(0, 1), (2, 4)]


@given(dna)
def test_the_genetic_code_is_biopythons(sequence):
    assert (
        bio.translate(sequence.lower())
        == needs("Bio.Seq").Seq(sequence[: len(sequence) // 3 * 3]).translate()
    )
    assert (
        bio.reverse_complement(sequence + "NRB")
        == needs("Bio.Seq").Seq(sequence + "NRB").reverse_complement()
    )


@pytest.mark.parametrize(
    "call",
    [
        lambda: bio.cpg_model(spacing=0),
        lambda: bio.cpg_model(spacing=float("nan")),
        lambda: bio.cpg_model("1000"),
        lambda: bio.gc_content("ACGT", 0),
        lambda: bio.gc_content("ACGT", 2.5),
        lambda: bio.cpg_islands_by_window("ACGT", 1),
        lambda: bio.cpg_islands("MEEP"),
        lambda: bio.cpg_islands(""),
    ],
)
def test_bad_input_is_refused(call):
    with pytest.raises(ht.InputError):
        call()
