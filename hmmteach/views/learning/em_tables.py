"""A run of EM as tables, for a worked solution and for the numbers under the player."""

from collections.abc import Collection, Iterator
from typing import Any

from markupsafe import escape

from hmmteach.core import HMM, EMStep, Pseudocounts
from hmmteach.errors import InputError
from hmmteach.notation import get_notation
from hmmteach.notation.numerals import decimal, fixed, observation
from hmmteach.views.blocks import Table
from hmmteach.views.html.parameters import feature_headings
from hmmteach.views.learning.em_columns import ParameterSheet
from hmmteach.views.learning.em_run import EMRun
from hmmteach.views.learning.wording import in_notation, written_count, written_probability
from hmmteach.views.results.worked import MAX_CELLS, Solution

MAX_LISTED = 200  # positions in a table of γ


def worked_em(
    model: HMM,
    sequences: Any,
    iterations: int = 10,
    *,
    fixed: Collection[str] = (),
    pseudocounts: Pseudocounts = 0,
) -> Solution:
    """The first iteration in full, a line for each of the others, and the trained model."""
    states = len(model.chain.states)
    size = states * (states + 1) + model.emitter.matrix.size  # the entries of A, π and B
    if size > MAX_CELLS:
        raise InputError(f"The table would have {size:,} rows; the limit is {MAX_CELLS:,}.")
    run = EMRun(model, sequences, iterations, fixed, pseudocounts)
    return [
        gamma_table(run, 0),
        step_table(run.steps[0]),
        progress_table(run),
        *model_tables(run.models[-1], f"After iteration {iterations}"),
        *run.steps[-1].notes,
        *run.notes,
    ]


def gamma_table(run: EMRun, t: int) -> Table:
    """γ after t iterations, with a row for each of the first positions."""
    notation = get_notation()
    has_several = len(run.sequences) > 1
    header = [in_notation("sequence: {n}" if has_several else "{n}")]
    header += map(escape, feature_headings(run.joined.features) or ["observed"])
    header += [notation.symbol("posterior", None, state) for state in run.models[0].states]

    rows: list[list[object]] = []
    for index, observed in enumerate(run.drawn):
        room = MAX_LISTED - len(rows)
        for n, label in enumerate(observed[:room].labels, notation.first):
            values = map(observation, label) if observed.features else [label]
            rows.append([f"{index}: {n}" if has_several else n, *values])
    for row, gamma in zip(rows, run.gamma(t)[: len(rows)].tolist(), strict=True):
        row.extend(written_probability(value, 4) for value in gamma)

    caption = f"Iteration {t + 1}, E step" if t < len(run.steps) else "Under the trained model"
    if len(rows) < sum(map(len, run.sequences)):
        caption += f" (the first {len(rows)} positions)"
    return Table(header, rows, caption)


def step_table(step: EMStep, with_m_step: bool = True) -> Table:
    """A row for each parameter: its old value, its expected count, and then its new value."""
    header = ["parameter", "before", "expected count"]
    if with_m_step:
        header += ["count / total", "after"]
    rows = []
    for column, state in ParameterSheet(step.before).entries():
        before = column.written(step.before, state, 4)
        row = [column.name(state), before, written_count(column.expected_count(step, state), 4)]
        if with_m_step:
            row += [column.arithmetic(step, state, 4), column.written(step.model, state, 4)]
        rows.append(row)
    part = "M step" if with_m_step else "counts"
    return Table(header, rows, f"Iteration {step.iteration}, {part}")


def progress_table(run: EMRun) -> Table:
    """A row for each iteration: ln L after it, its gain, and the gain that the bound promised."""
    rows: list[list[object]] = [[0, fixed(run.log_likelihoods[0], 4), "", ""]]
    for t, log_likelihood in enumerate(run.log_likelihoods[1:]):
        rows.append([t + 1, fixed(log_likelihood, 4), decimal(run.gain(t)), decimal(run.bound(t))])
    bound = in_notation("(Q({model},{model}*) − Q({model},{model})) / {L}")
    return Table(["iteration", in_notation("ln {L}"), "gain", bound], rows, "Progress")


def model_tables(model: HMM, title: str) -> Iterator[Table]:
    """π, A and B, each as a table."""
    sheet = ParameterSheet(model)
    for letter, columns in sheet.sections.items():
        header = ["", *(column.heading for column in columns)]
        rows = []
        for state in sheet.rows:
            if columns[0].has_entry(state):
                label = f"{state.label} (silent)" if state.is_silent else state.label
                rows.append([label, *(column.written(model, state, 4) for column in columns)])
        yield Table(header, rows, in_notation("{}: " + letter, title))
