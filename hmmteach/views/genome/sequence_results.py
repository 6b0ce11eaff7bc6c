"""How alignments, profiles and predicted genes look as a cell's last line."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from markupsafe import Markup

from hmmteach.bio.comparison import Comparison
from hmmteach.bio.genes import Prediction
from hmmteach.bio.profiles import Domain, Hit, Profile
from hmmteach.bio.sequences import AMINO_ACIDS, BASES, Alignment, genetic_code, is_dna, translate
from hmmteach.bio.textbook import TextbookProfile
from hmmteach.notation.numerals import fixed, fraction
from hmmteach.views.blocks import (
    Content,
    Listing,
    Note,
    OwnHtml,
    Paragraph,
    SideBySide,
    Stack,
    Table,
    style_block,
)
from hmmteach.views.display import layout
from hmmteach.views.drawing.lettering import shortened
from hmmteach.views.genome.profile_charts import letter_colours, logo
from hmmteach.views.html.style import asset

# The most that is shown.
MOST_SEQUENCES = 12
MOST_COLUMNS = 600
MOST_DOMAINS = 12
MOST_GENES = 6
MOST_IN_LOGO = 135
# The columns on a line. An alignment's fit beside its names in a window 1024 pixels wide.
ALIGNMENT_LINE = 50
HIT_LINE = 60


def _counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def _residue_lines(lines: Iterable[tuple[str, str]], alphabet: str) -> Content:
    """Lines of (name, residues), with each residue in the colour of its chemistry."""
    named = [(shortened(name, 22), residues) for name, residues in lines]
    name_width = max(len(name) for name, _ in named) + 2
    colours = letter_colours(alphabet)
    coloured = Markup('<span class="hmm-{}">{}</span>').format

    def line(name: str, residues: str) -> Markup:
        letters = (coloured(colours.get(letter.upper(), "muted"), letter) for letter in residues)
        return coloured("muted", name.ljust(name_width)) + Markup().join(letters)

    text = Markup("\n").join(line(name, residues) for name, residues in named)
    # It may have to scroll, and tabindex lets the keyboard do that.
    html = Markup('<pre class="hmm-letters" tabindex="0">{}</pre>').format(text)
    return Stack(style_block(asset("genome/genome.css")), OwnHtml(html, on_paper=Listing(text)))


@layout.register
def _alignment_layout(alignment: Alignment) -> Content:
    if not alignment:
        return Paragraph("No sequences.")
    width = len(alignment[0])
    shown = alignment[:MOST_SEQUENCES]
    summary = f"{_counted(len(alignment), 'sequence')} in {_counted(width, 'column')}."
    if width > MOST_COLUMNS:
        summary += f" Here are the first {len(shown)}, to column {MOST_COLUMNS}."
    elif len(alignment) > MOST_SEQUENCES:
        summary += f" Here are the first {len(shown)}."
    alphabet = BASES if is_dna("".join(shown).replace("-", "")) else AMINO_ACIDS
    parts: list[Content] = [Paragraph(summary)]
    for start in range(0, min(width, MOST_COLUMNS), ALIGNMENT_LINE):
        stretches = [row[start : start + ALIGNMENT_LINE] for row in shown]
        parts.append(_residue_lines(zip(shown.names, stretches, strict=True), alphabet))
    return Stack(*parts)


@layout.register
def _profile_layout(profile: Profile) -> Content:
    summary = (
        f"A profile with {_counted(len(profile), 'match state')}, "
        f"which hold {profile.information.sum():,.0f} bits in all."
    )
    if len(profile) > MOST_IN_LOGO:
        summary += (
            f" This is the logo of the first {MOST_IN_LOGO}; views.logo(profile) draws them all."
        )
    return Stack(Paragraph(summary), logo(profile, 1, min(MOST_IN_LOGO, len(profile))))


@layout.register
def _textbook_profile_layout(profile: TextbookProfile) -> Content:
    moves = []
    for state, row in profile.transition.items():
        # A state leads to at most one state of each kind, M, I or D. The end counts as an M.
        by_kind = {"M" if to == "end" else to[0]: fraction(p) for to, p in row.items()}
        moves.append([state, *(by_kind.get(kind, "0") for kind in "MID")])
    emissions = []
    for state, row in profile.emission.items():
        entries = (fraction(row[letter]) if letter in row else "0" for letter in profile.alphabet)
        emissions.append([state, *entries])
    return SideBySide(
        Table(["from", "next M, or end", "I", "next D"], moves, "Moves"),
        Table(["", *profile.alphabet], emissions, "Emissions"),
    )


class _HitColumn(NamedTuple):
    """One column of a protein's alignment to a profile, from top to bottom."""

    consensus: str
    likeness: str  # "|" for the consensus itself, and "+" for a residue that the state favours
    residue: str
    kind_of_state: str  # "·" for a match, "i" for an insert, and "d" for a delete


@layout.register
def _hit_layout(hit: Hit) -> Content:
    size = _counted(len(hit.protein), "residue")
    parts: list[Content] = [Paragraph("Score ", fixed(hit.bits, 1), f" bits, over {size}.")]
    if hit.bits <= 0:
        parts.append(Note("The background fits better. Viterbi gives its best path all the same."))
    parts += [_domain_layout(hit, domain) for domain in hit.domains[:MOST_DOMAINS]]
    if others := hit.domains[MOST_DOMAINS:]:
        parts.append(Paragraph(f"… and {_counted(len(others), 'more domain')}."))
    return Stack(*parts)


def _domain_layout(hit: Hit, domain: Domain) -> Content:
    first, last = domain.path[0], domain.path[-1]
    parts: list[Content] = [
        Paragraph(f"protein[{domain.start}:{domain.end}] goes from {first} to {last}:")
    ]
    columns = list(_hit_columns(hit, domain))
    names = ("consensus", "", "protein", "state")
    for start in range(0, len(columns), HIT_LINE):
        lines = map("".join, zip(*columns[start : start + HIT_LINE], strict=True))
        parts.append(_residue_lines(zip(names, lines, strict=True), hit.profile.alphabet))
    return Stack(*parts)


def _hit_columns(hit: Hit, domain: Domain) -> Iterator[_HitColumn]:
    """A column for each residue of a domain, and for each match state that its path skips.

    The path has a state such as "M12" or "I12" for each residue, and names no delete states.
    """
    consensus = hit.profile.consensus
    last_match = int(domain.path[0][1:])
    for residue, state in zip(hit.protein[domain.start : domain.end], domain.path, strict=True):
        if state.startswith("I"):
            yield _HitColumn(".", " ", residue.lower(), "i")
            continue
        k = int(state[1:])
        for skipped in consensus[last_match : k - 1]:
            yield _HitColumn(skipped, " ", "-", "d")
        yield _HitColumn(consensus[k - 1], _likeness(hit.profile, k, residue), residue, "·")
        last_match = k


def _likeness(profile: Profile, k: int, residue: str) -> str:
    """The `likeness` of a `_HitColumn`, for a residue that match state k emits."""
    if residue == profile.consensus[k - 1]:
        return "|"
    index = profile.alphabet.find(residue)
    is_favoured = index >= 0 and profile.match[k - 1, index] > profile.background[index]
    return "+" if is_favoured else " "


@layout.register
def _prediction_layout(genes: Prediction) -> Content:
    size = sum(len(record.sequence) for record in genes.records)
    forward = len([gene for gene in genes if gene.strand == 1])
    summary = (
        f"{_counted(len(genes), 'gene')} in {_counted(size, 'base')}: {forward:,} on the forward "
        f"strand and {len(genes) - forward:,} on the reverse."
    )
    if changes := _changes_from_the_standard_code(genes.code):
        summary += f" They are read in genetic code {genes.code}, where {', '.join(changes)}."
    return Stack(Paragraph(summary), _first_genes(genes) if len(genes) else "")


def _changes_from_the_standard_code(code: int) -> list[str]:
    """Such as ["TGA is W"]."""
    changes = []
    for codon, meaning in genetic_code(code).meanings.items():
        if meaning != translate(codon):
            changes.append(f"{codon} is {'a stop' if meaning == '*' else meaning}")
    return changes


def _first_genes(genes: Prediction) -> Table:
    has_several_records = len(genes.records) > 1
    header = ["", "start", "end", "length", "strand", "bits"]
    if has_several_records:
        header.insert(1, "record")
    rows = []
    for gene in genes[:MOST_GENES]:
        name = gene.name
        if not gene.has_start:
            name += " (no start codon)"
        if not gene.has_stop:
            name += " (no stop)"
        place = [f"{number:,}" for number in (gene.start, gene.end, gene.length)]
        row = [name, *place, "−" if gene.strand < 0 else "+", fixed(gene.bits, 1)]
        if has_several_records:
            row.insert(1, shortened(gene.record))
        rows.append(row)
    if len(genes) > MOST_GENES:
        rows.append(["…"])
    return Table(header, rows)


@layout.register
def _comparison_layout(result: Comparison) -> Content:
    counts = (len(result.right), result.same_start, len(result.extra), len(result.missed))
    shares = (result.precision, result.recall, result.f1)
    return Table(
        ["", "right", "with the same start", "extra", "missed", "precision", "recall", "F1"],
        [["genes", *(f"{count:,}" for count in counts), *(fixed(share) for share in shares)]],
    )
