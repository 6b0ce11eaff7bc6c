"""A family's profile HMM: match, insert and delete states, as an ordinary HMM."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from hmmteach.bio import estimation
from hmmteach.bio.sequences import AMINO_ACIDS, Region, is_dna, runs, tidy
from hmmteach.core import HMM
from hmmteach.displayable import Displayable
from hmmteach.errors import InputError
from hmmteach.inputs.files import naming
from hmmteach.inputs.numbers import Array
from hmmteach.progress import with_progress
from hmmteach.scoring import log_likelihood_each, viterbi

# The probability that a stretch of ordinary protein ends, in the profile and in the null model.
LEAVE = 1 / 200
# The probability that a domain lacks its beginning. That it lacks its end is about as likely.
FRAGMENT = 0.25
NEGLIGIBLE = 1e-6  # less likely deletions are left out, which keeps the transitions sparse
BATCH = 1_000  # proteins scored in one call, between two moves of the progress bar


@dataclass(frozen=True)
class Domain(Region):
    """A stretch of a protein, with the state that emits each of its residues."""

    path: tuple[str, ...] = field(default=(), repr=False)


@dataclass(frozen=True)
class Hit(Displayable):
    """A protein that is aligned to a profile by the Viterbi algorithm. See `Profile.align`.

    Attributes
    ----------
    profile : Profile
        The profile that it was aligned to.
    protein : str
        Its letters.
    bits : float
        Its score, as `Profile.score` gives it.
    domains : tuple of Region
        The stretches that match the profile. Each also has a `path`, with the state that emits
        each residue. There is always a domain, even if `bits` shows that the protein is unrelated.

    Examples
    --------
    >>> from hmmteach import bio
    >>> profile = bio.profile_from_alignment(["WCHMF", "WCHMY", "WCQMF"])
    >>> [domain] = profile.align("AAAWCHMFAA").domains
    >>> domain.start, domain.path
    (3, ('M1', 'M2', 'M3', 'M4', 'M5'))
    """

    profile: "Profile" = field(repr=False)
    protein: str = field(repr=False)
    bits: float
    domains: tuple[Domain, ...]


@dataclass(frozen=True, eq=False)
class Profile(Displayable):
    """The profile of a family of sequences, for searching. See `profile_from_alignment`.

    `len(profile)` is m, the number of match states. A protein may hold part of a domain, or
    several domains. Scores have no E-values, and no correction for biased composition.

    Attributes
    ----------
    columns : ndarray, shape (m,)
        The alignment's column for each match state.
    match : ndarray, shape (m, letters)
        The emission probabilities of the match states.
    moves : Moves
        The probabilities of leaving each `match`, `insert` and `delete` state but the last.
    alphabet : str
        The letters, in the order of the columns of `match`.

    Examples
    --------
    >>> from hmmteach import bio
    >>> profile = bio.profile_from_alignment(["WCHMF", "WCHMY", "WCQMF"])
    >>> len(profile), profile.consensus
    (5, 'WCHMF')
    >>> profile.score("WCHMF") > 0 > profile.score("AAAAA" * 20)
    True
    """

    columns: Array
    match: Array
    moves: estimation.Moves
    alphabet: str

    def __repr__(self) -> str:
        return f"<Profile of {len(self):,} match states>"

    def __len__(self) -> int:
        return len(self.match)

    @property
    def background(self) -> Array:
        """The probability of each letter outside the match states, and in the null model."""
        return estimation.background(self.alphabet)

    @property
    def consensus(self) -> str:
        """The likeliest letter of each match state."""
        return "".join(self.alphabet[best] for best in self.match.argmax(axis=1))

    @property
    def information(self) -> Array:
        """The relative entropy of each match state's emissions to the background, in bits."""
        odds = np.where(self.match > 0, self.match / self.background, 1)
        return np.asarray((self.match * np.log2(odds)).sum(axis=1))

    @cached_property
    def model(self) -> HMM:
        """The HMM, with the states before, M1 to Mm, I1 to I(m−1), and after.

        From `after`, another domain may begin. The delete states are folded into the transitions,
        as `deletions` gives them.
        """
        m = len(self)
        matches = 1 + np.arange(m)
        inserts = 1 + m + np.arange(m - 1)
        before, after = 0, 2 * m
        J = 2 * m + 1

        # The moves inside a domain.
        a = np.zeros((J, J))
        a[np.ix_(matches, matches)] = self.deletions[:, :-1]
        match_to_match, match_to_insert, _ = self.moves.match.T
        insert_to_match, insert_to_insert = self.moves.insert.T
        a[matches[:-1], matches[1:]] = match_to_match
        a[matches[:-1], inserts] = match_to_insert
        a[inserts, matches[1:]] = insert_to_match
        a[inserts, inserts] = insert_to_insert

        # A domain is entered at M1 and left at Mm, unless it is a fragment.
        entering = np.zeros(J)
        entering[matches] = FRAGMENT / m
        entering[matches[0]] += 1 - FRAGMENT
        # An earlier match state also leaves by deleting all the rest. The share for fragments comes
        # on top of a state's other moves, which is why the rows are normalised below.
        leaving = np.append(self.deletions[:-1, -1], 1) + FRAGMENT / m

        # Half of the time nothing comes before a domain.
        initial = entering / 2
        initial[before] = 1 / 2
        a[before] = LEAVE * entering
        a[before, before] = 1 - LEAVE

        # Half of the time nothing comes after it. Otherwise the end or another domain comes later.
        end = np.zeros(J)
        end[matches] = leaving / 2
        a[matches, after] = leaving / 2
        a[after] = LEAVE / 2 * entering
        a[after, after] = 1 - LEAVE
        end[after] = LEAVE / 2

        emission = np.tile(self.background, (J, 1))
        emission[matches] = self.match
        labels = ["before", *(f"M{k}" for k in matches), *(f"I{k}" for k in matches[:-1]), "after"]
        return HMM(
            initial,
            a,
            emission,
            end=end,
            states=labels,
            symbols=self.alphabet,
            row_sums="normalise",
        )

    def score(self, protein: str) -> float:
        """Score one protein against the profile, summing over all its alignments.

        Parameters
        ----------
        protein : str
            Its letters. Gaps are ignored.

        Returns
        -------
        float
            log₂ [P(protein | profile) / P(protein | background)], in bits.
        """
        return float(self._bits([protein])[0])

    def scores(self, proteins: Iterable[str]) -> Array:
        """Score many proteins, which is quicker than scoring each in turn.

        Parameters
        ----------
        proteins : list of str
            The letters of each.

        Returns
        -------
        ndarray, shape (proteins,)
            The `score` of each, in bits.
        """
        listed = [proteins] if isinstance(proteins, str) else list(proteins)
        if not listed:
            return np.zeros(0)
        batches = [listed[at : at + BATCH] for at in range(0, len(listed), BATCH)]
        try:
            bits = [self._bits(batch) for batch in with_progress(batches, "Scoring", len(batches))]
        except InputError:
            self._check_each(listed)
            raise
        return np.concatenate(bits)

    def _check_each(self, proteins: list[str]) -> None:
        """Check the proteins one by one, so that the error says which of them is wrong."""
        for number, protein in enumerate(proteins):
            with naming(f"Protein {number} (counting from 0)"):
                self.model.observe(self._letters(protein))

    def _bits(self, proteins: list[str]) -> Array:
        """The score of each protein: its log-odds against the null model, in bits."""
        texts = [self._letters(protein) for protein in proteins]
        codes = self.model.observe("".join(texts)).values
        lengths = np.array([len(text) for text in texts])
        log_odds = log_likelihood_each(self.model, texts) - self._log_null(codes, lengths)
        return np.asarray(log_odds / math.log(2))

    def _log_null(self, codes: Array, lengths: Array) -> Array:
        """The log-probability of each protein in the null model. `codes` holds them end to end.

        That model draws letters from the background, and stops after each with probability LEAVE.
        """
        by_code = np.log(np.append(self.background, 1))  # an uncertain letter has probability 1
        starts = lengths.cumsum() - lengths
        of_letters = np.add.reduceat(by_code[codes], starts)  # one sum for each protein
        of_length = (lengths - 1) * math.log1p(-LEAVE) + math.log(LEAVE)
        return np.asarray(of_letters + of_length)

    def _letters(self, protein: str) -> str:
        """The tidy letters of a sequence to score. A profile of proteins refuses DNA."""
        letters = tidy(protein)
        if self.alphabet == AMINO_ACIDS and _is_surely_dna(letters):
            raise InputError("This looks like DNA, and a protein is needed: see bio.translate.")
        return letters

    def align(self, protein: str) -> Hit:
        """Find the domains of a protein, and the state of each residue, by Viterbi.

        Parameters
        ----------
        protein : str
            Its letters. Gaps are ignored.

        Returns
        -------
        Hit
            Its score and its domains.
        """
        path = viterbi(self.model, self._letters(protein)).path
        domains = (
            Domain(run.start, run.end, path=tuple(path[run.start : run.end].tolist()))
            for run in runs((path != "before") & (path != "after"))
        )
        return Hit(self, tidy(protein), self.score(protein), tuple(domains))

    @cached_property
    def deletions(self) -> Array:
        """The probability of going from one match state to another through delete states alone.

        It is indexed by [from, to]. One more `to`, the last, stands for leaving the domain.
        Probabilities below 10⁻⁶ are made 0.
        """
        m = len(self)
        jumps = np.zeros((m, m + 1))
        # After step k, reached[i] is the probability of going from match i to delete k + 1.
        reached = np.zeros(m)
        for k in range(m - 1):
            to_match, to_delete = self.moves.delete[k]
            jumps[:, k + 1] = reached * to_match
            reached *= to_delete
            reached[k] = self.moves.match[k, 2]  # from match k straight to the next delete
        jumps[:, m] = reached
        return np.where(jumps < NEGLIGIBLE, 0, jumps)


def _is_surely_dna(letters: str) -> bool:
    """Whether the letters look like DNA, number 30 or more, and are of at least four kinds.

    A, C, G and T are amino acids too, so a short or repetitive protein may hold only those.
    """
    if len(letters) < 30 or not is_dna(letters[:30], 0.8):  # the opening is quick to test
        return False
    return is_dna(letters) and len(set(letters)) > 3


def profile_from_alignment(
    rows: Iterable[str], *, pseudocounts: float | None = None, alphabet: str | None = None
) -> Profile:
    """Build the profile of aligned proteins or DNA, for searching.

    A column becomes a match state if at least half of the distinct rows have a residue there.
    Letter case plays no part. Rows are weighted by Henikoff and Henikoff's rule, so that rows
    which are nearly copies do not outweigh the others. DNA is searched on the given strand only.

    Parameters
    ----------
    rows : Alignment or list of str
        The aligned sequences. A gap is '-', '.', '~' or '*'.
    pseudocounts : float, optional
        The total that is added to each column's counts. The default is the number of letters in
        the alphabet. For proteins BLOSUM62 shares it out; other alphabets share it evenly.
    alphabet : str, optional
        "DNA", "RNA", "protein", or a string of letters and digits. By default the rows are DNA
        if 90% of their letters are A, C, G, T, U or N, and otherwise protein. If two thirds are,
        and the rest could be uncertain bases, the alphabet must be given.

    Returns
    -------
    Profile
        The profile, which can `score` and `align` other sequences.

    Examples
    --------
    >>> from hmmteach import bio
    >>> family = bio.fn3()
    >>> profile = bio.profile_from_alignment(family[:78])
    >>> profile.score(family[78]) > 40
    True
    """
    table, alphabet = estimation.encoded(rows, alphabet)
    if pseudocounts is None:
        pseudocounts = len(alphabet)
    if not isinstance(pseudocounts, int | float | np.number) or not 0 <= pseudocounts < math.inf:
        raise InputError(f"pseudocounts must be a number, 0 or more, not {pseudocounts!r}.")
    distinct_rows = {row.tobytes(): row for row in table}
    table = np.array(list(distinct_rows.values()))
    chosen = estimation.match_columns(table)
    weights = estimation.row_weights(table[:, chosen])
    return Profile(
        chosen,
        estimation.match_emissions(table[:, chosen], weights, pseudocounts, alphabet),
        estimation.moves(table, chosen, weights, pseudocounts),
        alphabet,
    )
