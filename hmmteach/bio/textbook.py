"""A profile as textbooks count it: every row once, from a begin state to an end state.

The states and moves are those of Durbin, Eddy, Krogh and Mitchison (1998), chapter 5.
"""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TypeAlias

import numpy as np

from hmmteach.bio import estimation
from hmmteach.core import HMM
from hmmteach.displayable import Displayable
from hmmteach.errors import InputError
from hmmteach.inputs.numbers import Array, exact, is_symbolic

TableByLabel: TypeAlias = dict[str, dict[str, Fraction]]

MAX_MATCHES = 500
EXACT_MATCHES = 30  # a longer profile's model is in floats, because fractions would be slow


@dataclass(frozen=True, eq=False)
class TextbookProfile(Displayable):
    """A profile that is counted as in Durbin et al. (1998), chapter 5. See `textbook_profile`.

    Its states are begin, the match states M1…, the insert states I0…, the delete states D1…, and
    end. Begin, end and the delete states are silent.

    Attributes
    ----------
    rows : tuple of str
        The aligned sequences, with '-' for a gap and '?' for an uncertain letter.
    alphabet : str
        The letters.
    columns : tuple of int
        The alignment's column for each match state, counting from 0.
    pseudocount : Fraction
        What is added to every count.

    Examples
    --------
    >>> from hmmteach import bio
    >>> profile = bio.textbook_profile(["AC", "AC", "A-"], pseudocount=0)
    >>> profile.paths[2]
    ['begin', 'M1', 'D2', 'end']
    >>> profile.transition["M1"]
    {'M2': Fraction(2, 3), 'D2': Fraction(1, 3)}
    """

    rows: tuple[str, ...]
    alphabet: str
    columns: tuple[int, ...]
    pseudocount: Fraction

    def __repr__(self) -> str:
        return f"<Textbook profile of {len(self.columns):,} match states>"

    def visits(self, row: str) -> Iterator[tuple[str, str]]:
        """Each state on an aligned row's path, with the letter that it emits, or "" if none."""
        yield "begin", ""
        match_columns = set(self.columns)
        k = 0
        for column, letter in enumerate(row):
            if column in match_columns:
                k += 1
                yield (f"D{k}", "") if letter == "-" else (f"M{k}", letter)
            elif letter != "-":
                yield f"I{k}", letter
        yield "end", ""

    @cached_property
    def paths(self) -> list[list[str]]:
        """The states that each row passes through, from begin to end."""
        return [[state for state, _ in self.visits(row)] for row in self.rows]

    @cached_property
    def moves(self) -> Counter[tuple[str, str]]:
        """How often the rows go from each state to each other."""
        return Counter(move for path in self.paths for move in itertools.pairwise(path))

    @cached_property
    def transition(self) -> TableByLabel:
        """The probability of each move, as `transition[from][to]`, in fractions.

        With no pseudocount, a state that no row visits is left out.
        """
        m = len(self.columns)
        table = {}
        for k in range(m + 1):
            sources = ("begin", "I0") if k == 0 else (f"M{k}", f"D{k}", f"I{k}")
            targets = ("end", f"I{k}") if k == m else (f"M{k + 1}", f"I{k}", f"D{k + 1}")
            for state in sources:
                if row := self._shares({to: self.moves[state, to] for to in targets}):
                    table[state] = row
        return table

    @cached_property
    def emission(self) -> TableByLabel:
        """What the match and insert states emit, as `emission[state][letter]`, in fractions.

        Uncertain letters are not counted. A state that saw only those emits all letters equally.
        """
        seen = Counter(visit for row in self.rows for visit in self.visits(row))
        equal = dict.fromkeys(self.alphabet, Fraction(1, len(self.alphabet)))
        table = {}
        for state in self.transition:
            if state.startswith(("M", "I")):
                counted = self._shares({letter: seen[state, letter] for letter in self.alphabet})
                table[state] = counted or dict(equal)
        return table

    @cached_property
    def model(self) -> HMM:
        """The HMM, with its silent states, so that Viterbi and EM on it are the book's.

        It is in fractions up to 30 match states, and in floats beyond.
        """
        states = [*self.transition, "end"]
        index = {state: j for j, state in enumerate(states)}
        dtype = object if len(self.columns) <= EXACT_MATCHES else float
        a = np.zeros((len(states), len(states)), dtype)
        for state, row in self.transition.items():
            for target, probability in row.items():
                a[index[state], index[target]] = probability
        b = [[row.get(letter, 0) for letter in self.alphabet] for row in self.emission.values()]
        silent = [state for state in states if state not in self.emission]
        return HMM(None, a, np.array(b, dtype), states=states, symbols=self.alphabet, silent=silent)

    def _shares(self, counts: dict[str, int]) -> dict[str, Fraction]:
        """Add the pseudocount to each count, and divide by the total. Shares of 0 are left out."""
        raised = {key: count + self.pseudocount for key, count in counts.items()}
        total = sum(raised.values())
        return {key: count / total for key, count in raised.items() if count}


def textbook_profile(
    rows: Iterable[str],
    *,
    pseudocount: float | str = 1,
    alphabet: str | None = None,
    columns: Iterable[int] | None = None,
) -> TextbookProfile:
    """Build the profile of an alignment by counting, as in Durbin et al. (1998), chapter 5.

    Every row counts once, from begin to end, with all nine kinds of move. Each probability is
    (count + pseudocount) divided by the total of those in its row.

    Parameters
    ----------
    rows : Alignment or list of str
        The aligned sequences.
    pseudocount : float or str, default 1
        What is added to every count of a move or a letter, such as 1 or "1/2". 1 is Laplace's
        rule, and 0 is plain counting.
    alphabet : str, optional
        "DNA", "RNA", "protein", or the letters. By default the rows decide between DNA and protein.
    columns : list of int, optional
        The match columns, counting from 0. By default, those that half of the rows or more fill.

    Returns
    -------
    TextbookProfile
        Its tables in fractions, each row's path, and its `model`.

    Examples
    --------
    >>> from hmmteach import bio
    >>> rows = ["AG---C", "A-AG-C", "AG-AA-", "--AAAC", "AG---C"]
    >>> profile = bio.textbook_profile(rows, pseudocount=0, columns=[0, 1, 5])
    >>> profile.paths[1]
    ['begin', 'M1', 'D2', 'I2', 'I2', 'M3', 'end']
    >>> profile.transition["M1"]["D2"]
    Fraction(1, 4)
    """
    added = exact(pseudocount)
    if is_symbolic(added) or added < 0:
        raise InputError(f"pseudocount must be a number, 0 or more, not {pseudocount!r}.")
    table, alphabet = estimation.encoded(rows, alphabet)
    chosen = _match_columns(table, columns)
    # After the alphabet comes the code of an uncertain letter, and GAP is the last code of all.
    letter_of_code = np.array(list((alphabet + "?").ljust(estimation.GAP + 1, "-")))
    texts = tuple("".join(row) for row in letter_of_code[table])
    return TextbookProfile(texts, alphabet, chosen, added)


def _match_columns(table: Array, columns: Iterable[int] | None) -> tuple[int, ...]:
    """The match columns in order: those that were asked for, or else the well-filled ones."""
    given = estimation.match_columns(table).tolist() if columns is None else columns
    chosen = set(given) if isinstance(given, Iterable) else set()
    width = table.shape[1]
    if not chosen or not chosen <= set(range(width)):
        raise InputError(f"columns is a list of numbers from 0 to {width - 1}, not {columns!r}.")
    if len(chosen) > MAX_MATCHES:
        raise InputError(f"There are {len(chosen):,} match columns; the limit is {MAX_MATCHES}.")
    return tuple(sorted(map(int, chosen)))
