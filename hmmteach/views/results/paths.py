"""Views of whole paths of states: all of them in a table, or a few side by side."""

from collections.abc import Iterable
from fractions import Fraction

from markupsafe import Markup

from hmmteach.core import HMM, enumerate_paths
from hmmteach.core.routes import emitting_path
from hmmteach.errors import InputError
from hmmteach.inputs.alphabet import Label, state_indices
from hmmteach.inputs.numbers import Array, Number
from hmmteach.inputs.observations import Observations, Observed, path_indices, plain
from hmmteach.notation.numerals import decimal
from hmmteach.progress import with_progress
from hmmteach.views.blocks import Table, bold
from hmmteach.views.display import Output, can_follow
from hmmteach.views.drawing.scene import Scene
from hmmteach.views.html.phrases import state_name
from hmmteach.views.results.strips import state_mark
from hmmteach.views.results.timelines import paths_picture

LONGEST_PATH = 60  # characters, beyond which a path is written with its states' initials


@can_follow
def all_paths(model: HMM, observations: Observations, top: int = 16) -> Output:
    """A table of every path, found by brute force, with the most probable first.

    Each row has P(path, observations) and its share of the sum, which is the likelihood L. Where
    silent states offer several routes, each possible route has a row, and the first is Viterbi's.

    Parameters
    ----------
    model : HMM or live view
        A live view, such as `views.edit`, stands for both the model and the observations.
    observations : sequence
        There are J^(N+1) paths for N + 1 observations, so keep them few.
    top : int, default 16
        How many paths to list. The others share one row.
    notation : str or dict, optional
        A book's letters. By default, those in use.

    Returns
    -------
    view
        The table. It is live if `model` is a live view.

    Examples
    --------
    >>> from hmmteach import examples as ex, views
    >>> views.all_paths(ex.clinic, "normal cold dizzy", top=1)
    path...healthy → healthy → fever0.0151241.7%the other 7 paths...
    """
    observed = model.observe(observations)
    # If the only silent states are one begin and one end, every path has just one route.
    chain = model.chain
    has_routes = bool(chain.between) or len(chain.begins) > 1 or len(chain.ends) > 1
    listed = enumerate_paths(model.as_floats(), observed, routes=has_routes)
    paths = list(with_progress(listed, "Paths", model.J ** len(observed)))
    paths.sort(key=lambda path: -path.probability)
    probabilities = [path.probability for path in paths]
    if not all(isinstance(p, float) for p in probabilities):  # some are too small for a float
        probabilities = [Fraction(p) for p in probabilities]
    total = sum(probabilities)

    def row(name: object, probability: Number) -> list[object]:
        share = f"{float(probability / total):.1%}" if total else "–"
        return [name, decimal(probability), share]

    rows = []
    for (states, _), probability in zip(paths[:top], probabilities, strict=False):
        rows.append(row(_written_path(model, states), probability))
    if others := probabilities[top:]:
        rows.append(row(f"the other {len(others):,} paths", sum(others)))
    rows.append(row(bold(f"sum of all {len(paths):,}"), total))
    return Output(Table(["path", joint_probability_name(observed), "share"], rows))


def _written_path(model: HMM, path: tuple[Label, ...]) -> Markup:
    """The states in their colours: "hot → cold", or "H C" if that would be too long."""
    arrow = Markup(" → ")
    places = {state: j for j, state in enumerate(model.states)}  # a silent state has none
    longest_name = max(len(str(state)) for state in model.states)
    if len(path) * (longest_name + len(arrow)) < LONGEST_PATH:
        return arrow.join(state_name(state, places.get(state)) for state in path)
    all_states = model.chain.states
    marks = (state_name(state_mark(state, all_states), places.get(state)) for state in path)
    return Markup(" ").join(marks)


def joint_probability_name(observed: Observed) -> str:
    """What to call P(path, observations). For measured numbers it is not a probability."""
    return "P(path, observations)" if observed.symbols else "Likelihood of path and observations"


@can_follow
def compare_paths(model: HMM, observations: Observations, **paths: Iterable[Label]) -> Scene:
    """Named paths, one under another, below the observations.

    Parameters
    ----------
    model : HMM or live view
        A live view, such as `views.edit`, stands for both the model and the observations.
    observations : sequence
        A long one is drawn whole, with a lane for each state, and a notebook can zoom in on it.
    notation : str or dict, optional
        A book's letters and first time. By default, those in use.
    **paths : sequence of states
        Each has a state for every observation. Its keyword is its name in the picture. Any
        silent states in it are left out.

    Returns
    -------
    view
        The picture. It is live if `model` is a live view.

    Examples
    --------
    >>> from hmmteach import examples as ex, views
    >>> views.compare_paths(ex.clinic, "normal dizzy", mine=["healthy", "fever"])
    mine: healthy fever.
    """
    if not paths:
        raise InputError("Give at least one path by name, as in mine=[…].")
    observed = model.observe(observations)
    indices = {name: _emitting_states(model, path, len(observed)) for name, path in paths.items()}
    return paths_picture(observed, model.states, indices)


def _emitting_states(model: HMM, path: Iterable[Label], length: int) -> Array:
    """A path, which may name silent states, as an index into `model.states` for each time."""
    if model.silent:
        route = state_indices(model.chain.states, plain(path)).tolist()
        path = [model.states[j] for j in emitting_path(model.chain, route)]
    return path_indices(model.states, path, length)
