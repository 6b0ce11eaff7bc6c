"""Models of a genome's composition, and the sliding windows that they are compared with."""

import math
from numbers import Real

import numpy as np

from hmmteach.bio.sequences import BASES, LONG_GAP, UNKNOWN_BASE, Region, bases, normalised, runs
from hmmteach.core import HMM
from hmmteach.errors import InputError
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observed
from hmmteach.scoring import viterbi

# P(next base | base) inside and outside human CpG islands, in the order A, C, G, T.
# Durbin, Eddy, Krogh and Mitchison, Biological Sequence Analysis (1998), section 3.1.
INSIDE = [
    [0.180, 0.274, 0.426, 0.120],
    [0.171, 0.368, 0.274, 0.188],
    [0.161, 0.339, 0.375, 0.125],
    [0.079, 0.355, 0.384, 0.182],
]
OUTSIDE = [
    [0.300, 0.205, 0.285, 0.210],
    [0.322, 0.298, 0.078, 0.302],
    [0.248, 0.246, 0.298, 0.208],
    [0.177, 0.239, 0.292, 0.292],
]
ISLAND_STATES = tuple(base + "+" for base in BASES)
MIN_ISLAND = 200  # bases, by the usual definition
MAX_WINDOW = 10_000_000
_C, _G = BASES.index("C"), BASES.index("G")


def cpg_model(island_length: float = 1_000, spacing: float = 100_000) -> HMM:
    """The eight-state model of CpG islands, from Durbin et al. (1998), chapter 3.

    The states are A+, C+, G+ and T+ inside an island, and A-, C-, G- and T- outside. Each state
    emits its own base, so all that the model knows is in its transitions.

    Parameters
    ----------
    island_length : float, default 1000
        The mean length of an island. The path leaves one with probability 1 / island_length.
    spacing : float, default 100000
        The mean length of the stretch between two islands.

    Returns
    -------
    HMM
        The model, in floats.

    Examples
    --------
    >>> from hmmteach import bio
    >>> bio.cpg_model().states
    ('A+', 'C+', 'G+', 'T+', 'A-', 'C-', 'G-', 'T-')
    """
    if not all(
        isinstance(mean, Real) and 1 <= mean < math.inf for mean in (island_length, spacing)
    ):
        raise InputError("island_length and spacing are mean lengths, so each is at least 1.")
    inside, outside = normalised(np.array([INSIDE, OUTSIDE]))
    leave, enter = 1 / island_length, 1 / spacing
    return HMM(
        # The path starts inside or outside an island in proportion to their mean lengths.
        initial=normalised(np.repeat([enter, leave], 4)),
        transition=np.block(
            [[(1 - leave) * inside, leave * outside], [enter * inside, (1 - enter) * outside]]
        ),
        emission=np.vstack([np.eye(4), np.eye(4)]),
        states=[*ISLAND_STATES, *(base + "-" for base in BASES)],
        symbols=BASES,
    )


def cpg_islands(dna: str, model: HMM | None = None) -> list[Region]:
    """Find CpG islands: where the Viterbi path stays in the + states for 200 bases or more.

    A run of 10 or more uncertain bases is never part of an island.

    Parameters
    ----------
    dna : str
        The sequence to search.
    model : HMM, optional
        A model with the states of `cpg_model`. The default is `cpg_model()`.

    Returns
    -------
    list of Region
        The islands, from left to right.

    Examples
    --------
    >>> from hmmteach import bio
    >>> [island] = bio.cpg_islands("AT" * 200 + "CG" * 150 + "AT" * 200)
    >>> island.start, island.end
    (400, 700)
    """
    model = model or cpg_model()
    codes = bases(dna)
    path = viterbi(model, Observed(tuple(BASES), codes)).indices
    is_island_state = np.array([state in ISLAND_STATES for state in model.states])
    inside = is_island_state[path]
    # Where bases are missing, Viterbi assumes the likeliest ones, and those look like an island.
    for hole in runs(codes == UNKNOWN_BASE, LONG_GAP):
        inside[hole.start : hole.end] = False
    return runs(inside, MIN_ISLAND)


def cpg_islands_by_window(dna: str, window: int = MIN_ISLAND) -> list[Region]:
    """Find CpG islands with no model, by the rule of Gardiner-Garden and Frommer (1987).

    A window passes if over half of its bases are C or G, and its number of CpG pairs is over 0.6
    of the expected number, which is count(C) · count(G) / window.

    Parameters
    ----------
    dna : str
        The sequence to search.
    window : int, default 200
        The number of bases in a window.

    Returns
    -------
    list of Region
        The stretches that the passing windows cover, from left to right.

    Examples
    --------
    >>> from hmmteach import bio
    >>> [island] = bio.cpg_islands_by_window("AT" * 200 + "CG" * 150 + "AT" * 200)
    >>> island.start, island.end
    (301, 799)
    """
    _check_window(window)
    codes = bases(dna)
    c, g = _window_sums(codes == _C, window), _window_sums(codes == _G, window)
    cpg = _window_sums((codes[:-1] == _C) & (codes[1:] == _G), window - 1)
    # Each array has an entry for each place where a window can start. The tests are in whole
    # numbers (0.6 is 3/5), so that rounding cannot decide a tie.
    is_gc_rich = 2 * (c + g) > window
    is_cpg_rich = 5 * cpg * window > 3 * c * g
    covered = np.zeros(len(codes), bool)
    for run in runs(is_gc_rich & is_cpg_rich):
        covered[run.start : run.end + window - 1] = True
    return runs(covered)


def gc_content(dna: str, window: int = 1_000) -> Array:
    """The share of G and C among the known bases in the window around each position.

    Parameters
    ----------
    dna : str
        The sequence.
    window : int, default 1000
        The number of bases in a window. Near the ends of the sequence a window holds fewer.

    Returns
    -------
    ndarray, shape (positions,)
        The shares. A window with no known base gives NaN.

    Examples
    --------
    >>> from hmmteach import bio
    >>> bio.gc_content("AAGC", window=3).round(2).tolist()
    [0.0, 0.33, 0.67, 1.0]
    """
    _check_window(window)
    codes = np.pad(bases(dna), (window // 2, (window - 1) // 2), constant_values=UNKNOWN_BASE)
    gc = _window_sums((codes == _C) | (codes == _G), window)
    known = _window_sums(codes != UNKNOWN_BASE, window)
    return np.asarray(gc / np.where(known > 0, known, np.nan))


def pair_ratios(dna: str) -> Array:
    """How often each base follows each other base, divided by what chance would give.

    Parameters
    ----------
    dna : str
        The sequence. A pair with an uncertain base is not counted.

    Returns
    -------
    ndarray, shape (4, 4)
        The ratios as [first base, second base], in the order A, C, G, T.

    Examples
    --------
    In human DNA, G follows C far less often than chance would give.

    >>> from hmmteach import bio
    >>> bool(bio.pair_ratios(bio.human_mhc())[1, 2] < 0.4)
    True
    """
    codes = bases(dna)
    # Each pair gets one number from 0 to 24. The fifth row and column are the uncertain bases.
    pairs = np.bincount(codes[:-1] * 5 + codes[1:], minlength=25).reshape(5, 5)[:4, :4]
    # Chance would give a pair (its row's total · its column's total) / (all pairs) times.
    margins = np.outer(pairs.sum(axis=1), pairs.sum(axis=0))
    return np.asarray(pairs * pairs.sum() / np.maximum(margins, 1))


def _check_window(window: int) -> None:
    if not isinstance(window, int | np.integer) or not 2 <= window <= MAX_WINDOW:
        raise InputError(f"The window is a whole number from 2 to {MAX_WINDOW:,}, not {window!r}.")


def _window_sums(marks: Array, window: int) -> Array:
    """The number of marks in each window: [1, 0, 1, 1] and a window of 2 give [1, 1, 2]."""
    totals = np.concatenate([[0], np.cumsum(marks)])
    return np.asarray(totals[window:] - totals[:-window])
