"""Estimating a profile's probabilities by counting in the columns of an alignment."""

import math
import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from hmmteach.bio.sequence_files import MAX_CELLS
from hmmteach.bio.sequences import (
    AMINO_ACIDS,
    BACKGROUND,
    BASES,
    DATA,
    is_dna,
    normalised,
)
from hmmteach.errors import InputError
from hmmteach.inputs.files import naming
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import observe

# An alignment is held as a table of codes. A letter's code is its place in the alphabet, and an
# uncertain letter has the next code after those.
GAP = 255
MAX_MATCHES = 2_000


class Moves(NamedTuple):
    """The probabilities of leaving each kind of state at position k of a profile.

    Each array is [k, where to], for every k but the last. The comments name its columns.
    """

    match: Array  # to the next match, to this insert, to the next delete
    insert: Array  # to the next match, to this insert
    delete: Array  # to the next match, to the next delete


# What each pseudocount adds to the moves. Gaps are rare, but one that has begun tends to go on.
_PRIOR = Moves(np.array([0.24, 0.005, 0.005]), np.array([0.05, 0.05]), np.array([0.06, 0.04]))


def background(alphabet: str) -> Array:
    """How common each letter is: amino acids as in proteins at large, and other letters equally."""
    return BACKGROUND if alphabet == AMINO_ACIDS else np.full(len(alphabet), 1 / len(alphabet))


def encoded(rows: Iterable[str], alphabet: str | None = None) -> tuple[Array, str]:
    """The alignment as a table of codes, [row, column], and its alphabet.

    If no alphabet is given, the letters decide between DNA and protein. Rows that hold only gaps
    are left out.
    """
    texts = _tidy_rows(rows)
    width = min((len(text) for text in texts if text), default=0)
    if width == 0:
        raise InputError("The alignment is empty.")
    if len(texts) * width > MAX_CELLS:
        raise InputError(f"The alignment has over {MAX_CELLS:,} letters and gaps, the limit.")
    alphabet = _alphabet_of("".join(texts)) if alphabet is None else _checked_alphabet(alphabet)
    table = []
    for number, text in enumerate(texts, start=1):
        if text[width:].strip("-"):
            raise InputError(
                f"Row {number} has {len(text)} columns, but the shortest has {width}. "
                "Align the sequences first."
            )
        if text.strip("-"):
            with naming(f"Row {number}"):
                table.append(_row_codes(text[:width], alphabet))
    if not table:
        raise InputError("The alignment holds only gaps.")
    return np.array(table), alphabet


def _tidy_rows(rows: Iterable[str]) -> list[str]:
    """The rows in capitals, without white space, and with '-' for every kind of gap."""
    if isinstance(rows, str) or not isinstance(rows, Iterable):
        raise InputError("Give the alignment as a list of rows, or use bio.read_alignment(path).")
    texts = []
    for number, row in enumerate(rows, start=1):
        if not isinstance(row, str):
            raise InputError(f"Row {number} is a {type(row).__name__}, not a string of letters.")
        texts.append("".join(row.split()).upper().translate(str.maketrans(".~*", "---")))
    return texts


def _row_codes(row: str, alphabet: str) -> Array:
    """The code of each letter of a row, and GAP for each '-'."""
    # A letter stands in for each gap at first, so that an error names the right position.
    codes = observe(tuple(alphabet), row.replace("-", alphabet[0])).values
    is_gap = np.frombuffer(row.encode(), "S1") == b"-"
    return np.where(is_gap, GAP, codes)


def _alphabet_of(text: str) -> str:
    """Decide whether these letters are DNA or protein."""
    letters = text.replace("-", "")
    if is_dna(letters):
        return BASES
    # Every letter but these is also the code of an uncertain base.
    if is_dna(letters, 2 / 3) and not re.search("[EFIJLOPQZ]", letters):
        raise InputError('These rows could be either: give alphabet="DNA" or alphabet="protein".')
    return AMINO_ACIDS


def _checked_alphabet(given: str) -> str:
    """The letters that an `alphabet=` argument stands for."""
    letters = given.upper() if isinstance(given, str) else ""
    letters = {"DNA": BASES, "RNA": "ACGU", "PROTEIN": AMINO_ACIDS}.get(letters, letters)
    if not (letters.isascii() and letters.isalnum() and len(set(letters)) == len(letters)):
        raise InputError(
            f'The alphabet is "DNA", "RNA", "protein" or distinct letters, not {given!r}.'
        )
    if set(letters) == set(BASES):
        return BASES
    if set(letters) == set(AMINO_ACIDS):
        return AMINO_ACIDS
    return letters


def match_columns(table: Array) -> Array:
    """The columns in which at least half of the rows have a residue."""
    columns = np.flatnonzero((table != GAP).mean(axis=0) >= 0.5)
    if not len(columns):
        raise InputError("Every column is mostly gaps, so there is nothing to match.")
    if len(columns) > MAX_MATCHES:
        raise InputError(f"There are {len(columns):,} match columns; the limit is {MAX_MATCHES:,}.")
    return columns


def row_weights(matches: Array) -> Array:
    """A weight for each row, so that rows which are nearly copies do not outweigh the others.

    These are Henikoff and Henikoff's (1994) position-based weights, scaled to a mean of 1. Each
    column is shared equally among its distinct letters, and a letter's share among its rows.
    `matches` is the table of codes as [row, match column], and a gap counts as one more letter.
    """
    weights = np.zeros(len(matches))
    for column in matches.T:
        counts = np.bincount(column)
        weights += 1 / (counts[column] * np.count_nonzero(counts))
    return len(weights) * normalised(weights)


def match_emissions(matches: Array, weights: Array, pseudocounts: float, alphabet: str) -> Array:
    """The emission probabilities as [match state, letter], from weighted counts and pseudocounts.

    In a protein, the pseudocounts go to the amino acids that tend to replace those in the column.
    """
    K = len(alphabet)
    # The codes from K up are uncertain letters and gaps, which are not counted.
    counts = np.array([np.bincount(column, weights, minlength=K)[:K] for column in matches.T])
    counts[counts.sum(axis=1) == 0] = background(alphabet)  # a column of uncertain letters
    if alphabet == AMINO_ACIDS:
        shares = normalised(counts) @ _replacements()
    else:
        shares = background(alphabet)
    return normalised(counts + pseudocounts * shares)


def moves(table: Array, columns: Array, weights: Array, pseudocounts: float) -> Moves:
    """The transition probabilities, from the weighted counts of the moves that the rows make.

    The gaps at the two ends of a row are not counted as deletions: the row is only shorter.
    """
    running_total = np.cumsum(table != GAP, axis=1, dtype=np.int32)  # of each row's residues

    # These four are indexed by [row, match column].
    present = table[:, columns] != GAP
    residues_so_far = running_total[:, columns]
    has_begun = residues_so_far > 0  # the row has a residue here or earlier
    has_more = residues_so_far - present < running_total[:, -1:]  # it has one here or later

    # The rest are indexed by [row, k], for the move from match column k to the next.
    is_counted = has_begun[:, :-1] & has_more[:, 1:]
    here, there = present[:, :-1], present[:, 1:]
    residues_between = np.diff(residues_so_far, axis=1) - there
    insert_length = np.where(here, residues_between, 0)  # only a match state leads to an insert
    has_insert = insert_length > 0

    # How often each row makes each move, as [where to, row, k]. A row that enters an insert state
    # leaves it once, and stays in it for each further residue.
    counts = Moves(
        match=np.array([here & there & ~has_insert, has_insert, here & ~there & ~has_insert]),
        insert=np.array([has_insert, np.maximum(insert_length - 1, 0)]),
        delete=np.array([~here & there, ~here & ~there]),
    )

    strength = max(pseudocounts, 1e-12)  # a state that no row visits still needs a way out
    probabilities = []
    for count, prior in zip(counts, _PRIOR, strict=True):
        weighted = weights @ np.where(is_counted, count, 0)  # [where to, k]
        probabilities.append(normalised(weighted.T + strength * prior))
    return Moves(*probabilities)


@cache
def _replacements() -> Array:
    """P(b replaces a) as [a, b], from BLOSUM62, whose scores are log-odds in half bits."""
    return normalised(BACKGROUND * math.sqrt(2) ** np.loadtxt(DATA / "blosum62.txt"))
