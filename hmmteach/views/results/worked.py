"""A worked solution as tables and sentences, which a page and a terminal can both show."""

from collections.abc import Sequence
from typing import TypeAlias

from markupsafe import Markup, escape

from hmmteach.core import HMM
from hmmteach.errors import InputError
from hmmteach.inputs.observations import Observations
from hmmteach.notation import ALGORITHMS, NotationLike, get_notation
from hmmteach.views.blocks import Paragraph, Stack, Table
from hmmteach.views.display import Output, can_follow
from hmmteach.views.player.animation import chosen_reading
from hmmteach.views.trellis.captions import unmarked
from hmmteach.views.trellis.writers import Writer, reading_named, writers_for

MAX_CELLS = 200_000
MOST_TIES_LISTED = 4


Solution: TypeAlias = Sequence[Table | str]  # tables and sentences


@can_follow
def solution(
    model: HMM,
    observations: Observations,
    algorithm: str,
    reading: str | None = None,
    *,
    base: object = None,
) -> Output:
    """The whole table that an algorithm fills, with its result.

    Parameters
    ----------
    model : HMM or live view
        A live view, such as `views.edit`, stands for both the model and the observations.
    observations : sequence
        The table has a row for each, and up to 200,000 cells.
    algorithm : {"forward", "backward", "posterior", "viterbi"}
        For "viterbi" the best path is given too, and any that tie with it.
    reading : {"decimals", "fractions", "normalised", "logs", "symbols"}, optional
        How the numbers are written. The default is that of the algorithm's player.
    base : {2, "e", 10}, optional
        Write logarithms to this base.
    notation : str or dict, optional
        A book's letters and first time. By default, those in use.

    Returns
    -------
    view
        The table and the result. It is live if `model` is a live view.

    Examples
    --------
    >>> from hmmteach import examples as ex, views
    >>> worked = views.solution(ex.clinic, "normal cold dizzy", "viterbi")
    >>> "Best path: healthy healthy fever" in repr(worked)
    True
    """
    parts = worked_solution(model, observations, algorithm, reading, base=base)
    return Output(Stack(*(Paragraph(part) if isinstance(part, str) else part for part in parts)))


def worked_solution(
    model: HMM,
    observations: Observations,
    algorithm: str,
    reading: str | None = None,
    *,
    base: object = None,
    notation: NotationLike = None,
) -> Solution:
    """The table that an algorithm fills, and then the sentences that give its result."""
    if algorithm not in ALGORITHMS:
        raise InputError(f"The algorithm is one of {', '.join(ALGORITHMS)}; not {algorithm!r}.")
    observed = model.observe(observations)
    if len(observed) * model.J > MAX_CELLS:
        raise InputError(
            f"The table would have {len(observed) * model.J:,} cells; the limit is {MAX_CELLS:,}. "
            "In Python, log_likelihood, posterior and viterbi take any length."
        )
    writers = writers_for(algorithm, model, observed, get_notation(notation))
    writer = writers[chosen_reading(list(writers), reading_named(reading, base))]
    # The writer would shorten long names, but a table has room for them whole.
    writer.states = [str(escape(label)) for label in model.states]
    header, rows = writer.table(writer.tables(algorithm), range(len(observed)))

    sentences = []
    if total := writer.number(writer.sweeps.total(algorithm)):
        remark = " (a density)" if writer.is_density and not writer.log_prefix else ""
        sentences.append(Markup(f"{writer.total(algorithm)} = {total}{remark}"))
    if algorithm == "viterbi":
        best, *tied = (_state_names(writer, path) for path in writer.sweeps.best)
        header = [*header, Markup("path")]
        rows = [[*row, state] for row, state in zip(rows, best, strict=True)]
        sentences += _about_best_paths(best, tied)
        if model.chain.between:
            route = model.chain.labels(writer.sweeps.best_route(model))
            sentences.append("With its silent states: " + Markup(" ").join(map(str, route)))
    return [Table(header, rows), *sentences]


def _state_names(writer: Writer, path: Sequence[int]) -> list[Markup]:
    return [Markup(writer.states[j]) for j in path]


def _about_best_paths(best: Sequence[Markup], tied: Sequence[Sequence[Markup]]) -> list[Markup]:
    sentences = ["Best path: " + Markup(" ").join(best)]
    for path in tied[:MOST_TIES_LISTED]:
        sentences.append("Tied with: " + Markup(" ").join(path))
    if len(tied) > MOST_TIES_LISTED:
        sentences.append(Markup("More paths tie."))
    return sentences


def as_text(solution: Solution) -> str:
    """The solution for a terminal."""
    parts = (_text(part) if isinstance(part, str) else _text_table(part) for part in solution)
    return "\n\n".join(parts)


def _text(value: object) -> str:
    return unmarked(value) if isinstance(value, Markup) else str(value)


def _text_table(table: Table) -> str:
    """Columns that are lined up with spaces, under any caption."""
    rows = [[_text(cell) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join([_text(table.caption), *lines]).lstrip("\n")
