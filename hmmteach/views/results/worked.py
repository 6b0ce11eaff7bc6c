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
from hmmteach.views.trellis.paging import about_moves_as_routes, obstacle_to_silent_rows
from hmmteach.views.trellis.writers import NOTHING, Writer, reading_named, writers_for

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

    Silent states between begin and end have cells wherever the algorithm's player shows them.
    Otherwise each move stands for its routes through them, and a sentence says so.

    Parameters
    ----------
    model : HMM or live view
        A live view, such as `views.edit`, stands for both the model and the observations.
    observations : sequence
        The table has a row for each, and up to 200,000 cells of states that emit.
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
    reading = reading_named(reading, base)
    silent_rows = _shows_silent_states(algorithm, model, len(observed), reading)
    writers = writers_for(
        algorithm, model, observed, get_notation(notation), silent_rows=silent_rows
    )
    writer = writers[chosen_reading(list(writers), reading)]
    # The writer would shorten long names, but a table has room for them whole.
    writer.states = [str(escape(label)) for label in writer.sweeps.labels]
    header, rows = writer.table(writer.tables(algorithm), range(len(writer.sweeps.observed)))

    sentences = []
    if silent_rows:
        sentences.append(_about_silent_cells(writer))
    elif model.chain.between:
        # This table has a column for each state, where the player has a row.
        sentences.append(Markup(about_moves_as_routes(algorithm, model, lacking="columns")))
    if total := writer.number(writer.sweeps.total(algorithm)):
        remark = " (a density)" if writer.is_density and not writer.log_prefix else ""
        sentences.append(Markup(f"{writer.total(algorithm)} = {total}{remark}"))
    if algorithm == "viterbi":
        best, *tied = (_state_names(writer, path) for path in writer.sweeps.best)
        header = [*header, Markup("path")]
        visits = _visits_at_each_time(writer, writer.sweeps.best[0])
        rows = [[*row, states] for row, states in zip(rows, visits, strict=True)]
        sentences += _about_best_paths(best, tied)
        if model.chain.between:
            route = model.chain.labels(writer.sweeps.best_route(model))
            sentences.append("With its silent states: " + Markup(" ").join(map(str, route)))
    return [Table(header, rows), *sentences]


def _shows_silent_states(algorithm: str, model: HMM, length: int, reading: str | None) -> bool:
    """Whether the silent states between begin and end have cells, as they would in the player."""
    if not model.chain.between or reading == "normalised":
        return False
    return not obstacle_to_silent_rows(algorithm, model, length)


def _about_silent_cells(writer: Writer) -> Markup:
    names = Markup(", ").join(_state_names(writer, writer.sweeps.silent_rows))
    return Markup(
        "A silent state ({}) emits nothing, so a move into it stays in the same row. "
        "The first row is before any observation."
    ).format(names)


def _visits_at_each_time(writer: Writer, path: Sequence[int]) -> list[Markup]:
    """The states of a path for each row of the table, such as "M1 D2" if D2 is silent."""
    visits: list[list[Markup]] = [[] for _ in range(len(writer.sweeps.observed))]
    for n, name in zip(writer.sweeps.columns_of(path), _state_names(writer, path), strict=True):
        visits[n].append(name)
    return [Markup(" ").join(names or [NOTHING]) for names in visits]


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
