"""The figures that lesson 7 quotes, and the lines that lesson 12 invites the reader to run."""

import math
import re
from fractions import Fraction
from pathlib import Path

import nbformat
import pytest

import hmmteach as ht
from hmmteach import examples as ex
from hmmteach.modelfile import from_toml
from hmmteach.training.bound import lower_bound
from hmmteach.training.entries import with_entry

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
ICE, DIARY, ROLLS = ex.ice_cream, ex.ice_cream_diary, ex.casino_rolls


def sources(name, kind):
    cells = nbformat.read(NOTEBOOKS / name, 4).cells
    return [cell.source for cell in cells if cell.cell_type == kind]


def end(model, observations=DIARY, iterations=10, **options):
    return ht.baum_welch(model, observations, iterations, **options).log_likelihoods[-1]


def test_the_figures_of_lesson_7():
    prose = " ".join(text for path in NOTEBOOKS.glob("07*") for text in sources(path, "markdown"))
    prose = prose.replace("−", "-")
    first, trained = next(ht.em_steps(ICE, DIARY)), ht.baum_welch(ICE, DIARY, 10)
    clinic = ht.baum_welch(ex.clinic, ex.clinic_visits, 1).log_likelihoods
    sure = ICE.replace(emission=[[0.7, 0.3, 0], [0.1, 0.2, 0.7]])
    even = ICE.replace(emission=[[0.3, 0.4, 0.3]] * 2)
    cold = first.counts.emission[0]
    for phrase in [
        f"{cold[0]:.2f} / {cold.sum():.2f} = {first.model.emission[0, 0]:.3f}",
        f"hot, with probability {ht.posterior(ICE, DIARY)[10, 1]:.2f}",
        f"Cold, with probability {ht.posterior(trained.model, DIARY)[10, 0]:.3f}",
        f"from {first.log_likelihood:.1f} to {end(ICE):.1f}",
        f"about {round(math.exp(end(ICE) - first.log_likelihood), -2):.0f} times",
        f"promised {lower_bound(next(ht.em_steps(ex.clinic, ex.clinic_visits))):.3f}",
        f"real gain was {clinic[1] - clinic[0]:.3f}",
        f"sticks at {end(even):.1f}",
        f"same $\\ln L = {end(ICE.replace(emission=ICE.emission[::-1])):.3f}",
        f"put that at {trained.model.emission[0, 2]:.2f}",
        f"ends at $\\ln L = {end(sure, iterations=30):.1f}",
        f"reaches {end(with_entry(sure, ('emission', (0, 2)), 0.01), iterations=30):.1f} again",
        f"from {end(ex.casino, ROLLS[:20], 0):.1f} to {end(ex.casino, ROLLS[:20], 20):.1f}",
        f"but at $\\ln L = {ht.viterbi_training(ICE, DIARY).log_likelihoods[-1]:.1f}",
    ]:
        assert phrase in prose
    assert end(with_entry(even, ("emission", (0, 0)), 0.31)) > -36


def test_the_claims_of_lesson_7():
    counted = ht.from_paths([(ex.casino_dice, ROLLS)], states=ex.casino.states, symbols="123456")
    assert counted.emission[1, 5] == Fraction(55, 96) and ex.casino_dice.count("loaded") == 96
    assert DIARY.count("1") == 11 and DIARY[9:12] == "313"
    assert set(ex.casino_dice[:20]) == {"fair"}
    runs = ht.baum_welch(ICE, DIARY, 50, restarts=7).runs
    assert len({round(run.log_likelihoods[-1], 1) for run in runs}) == 3
    bare, padded = (ht.baum_welch(ex.casino, ROLLS[:20], 20, pseudocounts=c).model for c in (0, 1))
    assert bare.emission[[0, 1, 0, 1, 0, 1], range(6)].sum() == pytest.approx(2)
    scores = [ht.log_likelihood(model, ROLLS[20:]) for model in (bare, padded, ex.casino)]
    assert scores[0] + 100 < scores[1] < scores[2]


def test_the_workbench_writes_only_when_asked_and_can_run_twice(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code, names = sources("12-your-own-model.ipynb", "code"), {}
    exec("\n".join(code), names)
    assert not list(tmp_path.iterdir())
    for _ in range(2):
        exec("\n".join(re.findall(r"(?m)^# (.*)", "\n".join(code))), names)
    suffixes = {path.suffix for path in tmp_path.iterdir()}
    assert suffixes == {".toml", ".svg", ".pdf", ".png", ".tex", ".gif", ".html"}
    prose = "\n".join(sources("12-your-own-model.ipynb", "markdown"))
    assert from_toml(re.search(r"(?s)```toml(.*?)```", prose)[1]).emission[1, 1] == Fraction(1, 6)
