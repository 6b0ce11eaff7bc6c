"""The gene model: an ordinary HMM over triplets, with both strands and overlapping genes.

From left to right, a gene passes through these places, one for each base:

    forward strand    start → 2 → 3 → (codon → 2 → 3)… → stop
    reverse strand    stop  → 2 → 3 → (codon → 2 → 3)… → start

The triplet at a codon's leftmost base is the codon itself, so only `start`, `codon` and `stop`
have emissions of their own. A state is a set of places: none between genes, one inside a gene, and
two where genes overlap.
"""

import itertools
import math
from collections import defaultdict
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np

from hmmteach.bio.sequences import AMINO_ACIDS, BACKGROUND, CODONS, genetic_code, normalised
from hmmteach.bio.triplets import BREAK, CODON, MIRROR, SYMBOLS, UNCERTAIN
from hmmteach.core import HMM
from hmmteach.inputs.numbers import Array


class PlaceInGene(NamedTuple):
    """Where a base lies in a gene."""

    strand: int  # +1 or −1
    name: str  # "start", "codon", "2", "3" or "stop"


State: TypeAlias = frozenset[PlaceInGene]

# A gene's leftmost and rightmost codon, on each strand.
LEFTMOST = {1: PlaceInGene(1, "start"), -1: PlaceInGene(-1, "stop")}
RIGHTMOST = {1: PlaceInGene(1, "stop"), -1: PlaceInGene(-1, "start")}

# The fixed probabilities of the model.
OPEN = 1 / 400  # a gene begins on a given strand, at a base between genes
OPEN_INSIDE = 1 / 3000  # a gene begins on a given strand, at a base of another gene
CLOSE = 1 / 300  # the next codon is a gene's last
CLOSE_OVERLAP = 1 / 10  # the same while two genes overlap, which keeps overlaps short
CUT = 1 / 10  # the known sequence begins or ends inside a gene, in a given frame
RARE = 1e-6  # a break, or an uncertain base

# Genes differ in the codons that they prefer, so the odds that were counted are weakened by
# raising them to this power.
CONTRAST = 0.5
# The first guess weighs as much as this many counted codons, and this many counted genes.
PRIOR_CODONS, PRIOR_GENES = 500, 20
_START_SHARES = {"ATG": 0.8, "GTG": 0.13, "TTG": 0.07}


class Usage(NamedTuple):
    """The probability of each triplet anywhere, and at three places in a gene on its own strand.

    Each array has an entry for each of SYMBOLS before UNCERTAIN: the codons, and the starred ones.
    """

    anywhere: Array
    start: Array
    codon: Array
    stop: Array

    @property
    def codon_odds(self) -> Array:
        """For each of CODONS, whatever its stars: how much commoner as a codon than anywhere."""
        return np.bincount(CODON, self.codon) / np.bincount(CODON, self.anywhere)

    def at(self, name: str) -> Array:
        """The probability of each triplet at the place with this name."""
        special = {"start": self.start, "codon": self.codon, "stop": self.stop}
        return special.get(name, self.anywhere)

    def updated(self, start: Array, codon: Array, stop: Array) -> "Usage":
        """The usage that these counts give, with this usage as the pseudocounts."""
        return Usage(
            self.anywhere,
            normalised(start + PRIOR_GENES * self.start),
            normalised(codon + PRIOR_CODONS * self.codon),
            normalised(stop + PRIOR_GENES * self.stop),
        )


def first_guess(o: Array, code: int) -> Usage:
    """Guess the usage before any gene is known, from the triplets `o` and the genetic code.

    The guess is that codons suit the composition of this DNA, and make ordinary proteins.
    """
    seen = np.bincount(o, minlength=len(SYMBOLS))[:UNCERTAIN] + 1.0
    anywhere = normalised(seen + seen[MIRROR[:UNCERTAIN]])  # on both strands

    # For each triplet: the number of its amino acid, where a stop comes last, and how much commoner
    # that amino acid is in proteins than in this DNA at random.
    meanings = genetic_code(code).meanings
    amino_acid = np.array([(AMINO_ACIDS + "*").index(meanings[CODONS[codon]]) for codon in CODON])
    in_proteins = np.append(BACKGROUND, 0)  # a stop is never inside a protein
    at_random = np.bincount(amino_acid, anywhere)
    enrichment = (in_proteins / at_random)[amino_acid]
    is_stop = enrichment == 0

    # A start codon's share is divided among its numbers of stars as they are seen anywhere.
    start_share = np.array([_START_SHARES.get(CODONS[codon], 0) for codon in CODON])
    return Usage(
        anywhere,
        start=start_share * anywhere / np.bincount(CODON, anywhere)[CODON],
        codon=normalised(anywhere * np.sqrt(enrichment)),  # halfway from this DNA to proteins
        stop=normalised(np.where(is_stop, anywhere, 0)),
    )


def gene_model(usage: Usage, overlaps: bool = True) -> HMM:
    """The HMM for this usage of triplets, with or without the states where two genes overlap."""
    all_states = states(overlaps)
    # The weight of starting in a state depends only on how many genes the state is in.
    initial_by_genes = {0: 1, 1: CUT, 2: 0}
    return HMM(
        normalised(np.array([initial_by_genes[len(state)] for state in all_states])),
        _transitions(overlaps),
        normalised(np.array([_emission_row(usage, state) for state in all_states])),
        states=map(label, all_states),
        symbols=SYMBOLS,
    )


def _emission_row(usage: Usage, state: State) -> Array:
    """The weight of each of SYMBOLS in this state."""
    row = np.zeros(len(SYMBOLS))
    # Two overlapping genes explain the same bases, so each gets half of the contrast.
    odds = [_odds(usage, place, CONTRAST / len(state)) for place in sorted(state)]
    row[:UNCERTAIN] = normalised(math.prod(odds, start=usage.anywhere))
    # An uncertain triplet is never a start or a stop. A break may take the place of either, which
    # gives a partial gene, but it is never a codon inside a gene.
    is_start_or_stop = any(place.name in ("start", "stop") for place in state)
    if not is_start_or_stop:
        row[UNCERTAIN] = RARE
    if all(place.name != "codon" for place in state):
        # Opening a gene costs OPEN, and closing one about as much. Cutting one off should cost CUT.
        row[BREAK] = RARE * (CUT / OPEN) if is_start_or_stop else RARE
    return row


def _odds(usage: Usage, place: PlaceInGene, contrast: float) -> Array:
    """How much likelier each triplet is here than anywhere. `contrast` weakens a codon's odds."""
    odds: Array = usage.at(place.name) / usage.anywhere
    if place.name == "codon":
        odds = odds**contrast
    return odds if place.strand == 1 else odds[MIRROR[:UNCERTAIN]]


def label(state: State) -> str:
    """A state's name, such as "between", "+start" or "+codon −2"."""
    signs = {1: "+", -1: "−"}
    places = sorted(state, key=lambda place: (-place.strand, place.name))
    return " ".join(signs[place.strand] + place.name for place in places) or "between"


@cache
def states(overlaps: bool) -> tuple[State, ...]:
    """Every state of the model, in its order. The first is the state between genes."""
    names = ("start", "codon", "2", "3", "stop")
    places = [PlaceInGene(strand, name) for strand in (1, -1) for name in names]
    found: list[State] = [frozenset(), *(frozenset({place}) for place in places)]
    if overlaps:
        pairs = itertools.combinations(places, 2)
        found += [frozenset(pair) for pair in pairs if _can_overlap(*pair)]
    # The engine is quickest when states that lead to one another stand together.
    return tuple(sorted(found, key=lambda state: (len(state), -sum(p.strand for p in state))))


def _can_overlap(one: PlaceInGene, other: PlaceInGene) -> bool:
    """Whether two genes may be at these places on the same base."""
    if one.strand == other.strand:
        return _base_in_codon(one) != _base_in_codon(other)  # their frames must differ
    # On opposite strands, genes overlap only tail to tail, and their stops are different triplets.
    names = {one.name, other.name}
    return "start" not in names and names != {"stop"}


def _base_in_codon(place: PlaceInGene) -> int:
    """1, 2 or 3, counting from the left."""
    return int(place.name) if place.name in ("2", "3") else 1


def _next_places(place: PlaceInGene, close: float) -> dict[PlaceInGene | None, float]:
    """Where a gene may be at the next base, with the probabilities. None means that it is over."""
    strand = place.strand
    if place == RIGHTMOST[strand]:
        return {None: 1}
    if place.name == "2":
        return {PlaceInGene(strand, "3"): 1}
    if place.name == "3":
        return {PlaceInGene(strand, "codon"): 1 - close, RIGHTMOST[strand]: close}
    return {PlaceInGene(strand, "2"): 1}


def _next_states(state: State) -> dict[State, float]:
    """The weight of each move from a state: its genes move on by one base, and one may begin."""
    close = CLOSE_OVERLAP if len(state) == 2 else CLOSE
    weights: defaultdict[State, float] = defaultdict(float)
    choices_by_gene = [_next_places(place, close).items() for place in state]
    for moves in itertools.product(*choices_by_gene):  # a (next place, probability) for each gene
        moved = frozenset(place for place, _ in moves if place is not None)
        probability = math.prod(p for _, p in moves)
        weights[moved] += probability
        if state and not moved:
            continue  # a gene has just ended, and the next needs a base between the two
        opening = OPEN_INSIDE if moved else OPEN
        for first in LEFTMOST.values():
            weights[moved | {first}] += opening * probability
    return weights


@cache
def _transitions(overlaps: bool) -> Array:
    """The transition matrix. Moves to sets of places that are not states are left out."""
    index = {state: j for j, state in enumerate(states(overlaps))}
    a = np.zeros((len(index), len(index)))
    for state, i in index.items():
        for target, weight in _next_states(state).items():
            if target in index:
                a[i, index[target]] = weight
    return normalised(a)
