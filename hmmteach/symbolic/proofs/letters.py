"""Reading a proof that is in other letters than its claim, or one time step earlier or later."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from hmmteach.symbolic.claims.spelling import spelling
from hmmteach.symbolic.claims.syntax import (
    Claim,
    Index,
    indices_in,
    letters_in,
    substituted,
    substituted_conditions,
)
from hmmteach.symbolic.proofs.chains import Equality, EqualityChain, chain_ends

MOST_RENAMED = 3  # letters


class Lettering(NamedTuple):
    """One guess at how a proof reads in the letters of its claim."""

    chains: list[EqualityChain]
    doubt: str  # what had to be guessed, for the proof's author


def letterings(chains: list[EqualityChain], claim: Claim, typed_text: str) -> Iterator[Lettering]:
    """Each way to read the proof in the claim's letters, the likeliest first.

    A change is made throughout, and the result is then checked like any proof. So a wrong guess
    here cannot make a proof of what is not one.
    """
    used: set[str] = set()
    for equality in itertools.chain(*chains):
        used.update(equality.claim.letters)
    foreign = sorted(used - set(claim.letters))  # the proof has these, and the claim does not
    N = spelling().last
    if not re.search(f"{N}(?![A-Za-z])", typed_text):  # β and γ bring N in, though nobody typed it
        used.discard(N)
    unused = [letter for letter in letters_in(*claim.sides) if letter not in used]

    versions = [*_renamings(chains, foreign, unused), chains]
    doubt = ""
    if foreign:
        doubt = f"The proof has {' and '.join(foreign)} in its indices, and the claim does not."
    for version in versions:
        yield Lettering(version, doubt)

    # Last come the guesses that the proof has n + 1 or n − 1 where the claim has n.
    for version, letter, shift in itertools.product(versions, letters_in(*claim.sides), (1, -1)):
        shifted = _with_letter_replaced(version, letter, Index(letter, shift))
        if _has_an_end_like_a_side(shifted, claim, letter):
            doubt = f"The proof was read with {Index(letter, shift)} in place of its own time."
            yield Lettering(shifted, doubt)


def _renamings(
    chains: list[EqualityChain], foreign: list[str], unused: list[str]
) -> Iterator[list[EqualityChain]]:
    """The proof, for each way to replace its `foreign` letters by the claim's `unused` ones."""
    if not foreign or len(foreign) > MOST_RENAMED:
        return
    if "O" in foreign or "o" in foreign:  # this is reported as a slip for 0
        return
    for replacements in itertools.permutations(unused, len(foreign)):
        renamed = chains
        for old, new in zip(foreign, replacements, strict=True):
            renamed = _with_letter_replaced(renamed, old, Index(new))
        yield renamed


def _has_an_end_like_a_side(chains: list[EqualityChain], claim: Claim, letter: str) -> bool:
    """Does a chain start or end with just the indices of a claim's side that has this letter?"""
    sides_indices = [set(indices_in(side)) for side in claim.sides if letter in letters_in(side)]
    ends = itertools.chain(*map(chain_ends, chains))
    return any(set(indices_in(end)) in sides_indices for end in ends)


def _with_letter_replaced(
    chains: list[EqualityChain], letter: str, by: Index
) -> list[EqualityChain]:
    """The whole proof, with an index in place of a letter."""

    def replaced(equality: Equality) -> Equality:
        sides = tuple(substituted(side, letter, by) for side in equality.claim.sides)
        where = substituted_conditions(equality.claim.where, letter, by)
        return equality._replace(claim=Claim(sides, where))

    return [list(map(replaced, chain)) for chain in chains]
