"""A game: see the observations, guess the hidden state, and then compare with Viterbi's guess."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from markupsafe import Markup

from hmmteach import examples
from hmmteach.core import HMM
from hmmteach.displayable import Displayable
from hmmteach.errors import InputError
from hmmteach.inputs.alphabet import Label, state_indices
from hmmteach.inputs.arguments import check_counts, checked_model
from hmmteach.inputs.observations import Observations, path_indices
from hmmteach.notation.numerals import observation
from hmmteach.sampling import sample
from hmmteach.scoring import viterbi
from hmmteach.views.blocks import Content, OwnHtml, Paragraph, Stack
from hmmteach.views.display import layout, picture
from hmmteach.views.drawing.lettering import plain, shortened
from hmmteach.views.drawing.scene import Scene
from hmmteach.views.html.style import asset
from hmmteach.views.results.strips import Strips, state_mark, symbol_text

SAMPLED_ROUNDS = 8
MOST_ATTEMPTS = 200  # to sample those rounds
LONGEST_ROUND = 300
MOST_VALUES = 3  # of an observation's features, on its tile


class Round(NamedTuple):
    """The observations as text, and two paths as state indices."""

    observed: list[str]
    truth: list[int]
    viterbi: list[int]


class Game(Displayable):
    """All of its rounds are in its HTML, so it can be played with no Python.

    `sought` is the index of the state that the player looks for.
    """

    def __init__(self, states: tuple[Label, ...], sought: int, rounds: list[Round]) -> None:
        self.states = states
        self.sought = sought
        self.rounds = rounds

    def __repr__(self) -> str:
        return f"Where is the state {self.states[self.sought]}? {' '.join(self.rounds[0].observed)}"


def guessing_game(
    model: HMM = examples.casino,
    observations: Observations | None = None,
    truth: Iterable[Label] | None = None,
    *,
    state: Label | None = None,
    length: int = 60,
    seed: int = 0,
) -> Game:
    """Mark where you think that one state was at work. Then see the truth, and Viterbi's guess.

    Parameters
    ----------
    model : HMM, default the casino
        Any model.
    observations, truth : sequences, optional
        Up to 300 observations and their true path, as the first round. The others are sampled.
    state : optional
        The state to look for. By default it is the last.
    length : int, default 60
        The number of observations in a sampled round, up to 300.
    seed : int, default 0
        Another seed gives other rounds.

    Returns
    -------
    view
        The game. It needs no Python once it is shown.

    Examples
    --------
    >>> from hmmteach import views
    >>> views.guessing_game(observations="1266", truth=["fair", "fair", "loaded", "loaded"])
    Where is the state loaded? 1 2 6 6
    """
    check_counts(2, length=length)
    check_counts(seed=seed)
    states = checked_model(model).states
    [sought] = state_indices(states, [states[-1] if state is None else state]).tolist()
    if (observations is None) != (truth is None):
        raise InputError("Give the observations together with their true path, or neither.")
    rounds = []
    if observations is not None and truth is not None:
        rounds.append(_round(model, observations, truth))
    rounds += _sampled_rounds(model, states[sought], length, seed)
    if not rounds:
        raise InputError(f"The model is nearly always or never in {states[sought]!r}: no game.")
    return Game(states, sought, rounds)


def _round(model: HMM, observations: Observations, truth: Iterable[Label]) -> Round:
    observed = model.observe(observations)
    if len(observed) > LONGEST_ROUND:
        raise InputError(f"A round has up to {LONGEST_ROUND} observations, not {len(observed):,}.")
    return Round(
        observed=[_tile_text(label) for label in observed.labels],
        truth=path_indices(model.states, truth, len(observed)).tolist(),
        viterbi=viterbi(model, observed).indices.tolist(),
    )


def _tile_text(label: object) -> str:
    if isinstance(label, tuple):
        return plain(observation(label, MOST_VALUES, digits=3))
    return symbol_text(label)


def _sampled_rounds(model: HMM, sought: Label, length: int, seed: int) -> list[Round]:
    """Rounds in which there is something to find. How well Viterbi does plays no part in that."""
    length = min(length, LONGEST_ROUND + 1)  # long enough to be refused, and quick to sample
    rounds: list[Round] = []
    for attempt in range(MOST_ATTEMPTS):
        drawn = sample(model, length, seed=1000 * seed + attempt)
        share = drawn.path.count(sought) / len(drawn.path)
        if 0.15 < share < 0.7:  # the state is neither rare nor nearly everywhere
            rounds.append(_round(model, drawn.observations, drawn.path))
        if len(rounds) == SAMPLED_ROUNDS:
            break
    return rounds


@layout.register
def _game_layout(game: Game) -> Content:
    def where_sought(path: list[int]) -> list[int]:
        return [int(j == game.sought) for j in path]

    name = game.states[game.sought]
    rounds = [
        [one.observed, where_sought(one.truth), where_sought(one.viterbi)] for one in game.rounds
    ]
    data = {"state": shortened(name), "mark": state_mark(name, game.states)[:2], "rounds": rounds}
    without_script = Stack(Paragraph(repr(game)), Paragraph("Run this cell to play."))
    # The script stands in braces, so that a second game on the page declares no name again.
    page = Markup('<style>{}</style><hmm-game data-game="{}">{}</hmm-game><script>{{{}}}</script>')
    html = page.format(
        Markup(asset("results/game.css")),
        json.dumps(data, separators=(",", ":")),
        without_script,
        Markup(asset("widgets/keys.js") + asset("results/game.js")),
    )
    return OwnHtml(html, on_paper=without_script)


@picture.register
def _first_round(game: Game) -> Scene:
    first = game.rounds[0]
    paths = {"truth": first.truth, "Viterbi": first.viterbi}
    return Strips(first.observed, game.states, paths).scene()
