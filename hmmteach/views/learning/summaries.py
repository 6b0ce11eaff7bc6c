"""How a model, an iteration of EM and a training look as the last line of a notebook's cell."""

import numpy as np
from markupsafe import Markup

from hmmteach.core import HMM, EMStep
from hmmteach.inputs.alphabet import Label
from hmmteach.inputs.batch import Batch
from hmmteach.inputs.numbers import Array, Number
from hmmteach.notation.numerals import as_typed, decimal, fixed
from hmmteach.scoring import posterior_each, viterbi
from hmmteach.training.bound import lower_bound
from hmmteach.training.result import Training
from hmmteach.views.blocks import (
    Content,
    FoldedPart,
    Note,
    Paragraph,
    Section,
    SideBySide,
    Stack,
    Table,
)
from hmmteach.views.display import blocks_of, layout, picture
from hmmteach.views.drawing.lettering import shortened
from hmmteach.views.drawing.scene import Scene
from hmmteach.views.drawing.timeline import LONG
from hmmteach.views.html.parameters import model_tables
from hmmteach.views.html.phrases import with_code
from hmmteach.views.html.rendering import html_of
from hmmteach.views.learning import comparison  # noqa: F401 (it registers one more result)
from hmmteach.views.learning.densities import MOST_PANELS, Distributions, has_curves
from hmmteach.views.learning.em_columns import ParameterSheet
from hmmteach.views.learning.em_parameters import bands_scene, iteration_bands
from hmmteach.views.learning.em_pictures import likelihood_axes
from hmmteach.views.learning.em_tables import step_table
from hmmteach.views.learning.shown_states import ShownChain, ShownState
from hmmteach.views.learning.states import diagram
from hmmteach.views.learning.wording import in_notation, iterations_in_words
from hmmteach.views.results.timelines import paths_picture

# A model up to this size is shown in full tables. A larger one shows each row's main entries.
MAX_STATES = 12
MAX_SYMBOLS = 32
MAX_ROWS = 50  # of main entries, which is room for the usual sets of tags
MAX_PARAMETERS = 5  # of a state, in such a row
MAX_NOTES = 12
MAX_OPEN_RUNS = 12  # a longer list of runs is folded
MAX_POINTS = 300  # that are drawn of a curve

_HOW_IT_STOPPED = {
    "converged": "Converged after",
    "iteration cap": "Not converged: stopped at the cap of",
    "interrupted": "Interrupted after",
}


def _fits_in_tables(model: HMM) -> bool:
    has_few_features = len(model.emitter.features) <= MOST_PANELS
    return len(model.chain.states) <= MAX_STATES and model.K <= MAX_SYMBOLS and has_few_features


@layout.register
def model_blocks(model: HMM) -> Content:
    """The state diagram, beside the model's tables, or their main entries if they are large."""
    return _diagram_and_tables(model)


def _diagram_and_tables(model: HMM, data: Batch | None = None) -> Content:
    """A model that emits numbers also has its distributions drawn, over any data."""
    if not _fits_in_tables(model):
        tables = _main_entries(model)
    elif has_curves(model):
        observed = gamma = None
        if data is not None:
            observed, gamma = data.observed, np.concatenate(list(posterior_each(model, data)))
        emitted = Distributions([model], observed)
        if model.emitter.features:  # whose tables are long, and say less than their picture
            tables = Stack(emitted.scene(model, gamma, width=356, height=190), model_tables(model))
        else:
            tables = Stack(model_tables(model), emitted.scene(model, gamma, width=380, height=170))
    else:
        tables = model_tables(model)
    # With less room than this beside the diagram, the tables go underneath it.
    has_powers_of_ten = "×10" in html_of(tables)
    ems_per_column = 6.5 if has_powers_of_ten else 4.5
    ems = 6 + ems_per_column * max(len(model.chain.states) + 1, model.K)
    style = f"flex:1 1 {ems}em;min-width:0"
    return SideBySide(diagram(model), Section(tables, attributes={"style": style}))


def _main_entries(model: HMM) -> Content:
    """A table with a line for each state of a large model: its likeliest moves and emissions."""
    shown = ShownChain(model)
    chain = model.chain
    rows = []
    for state in shown.rows[:MAX_ROWS]:
        name = Markup('<span class="hmm-{}">{}</span>').format(state.colour, shortened(state.label))
        start = _briefly(model, chain.initial[state.in_chain])
        moves = _largest_entries(model, chain.transition[state.in_chain], chain.states)
        rows.append([name, start, moves, _what_it_emits(model, state)])

    caption = f"{model.J:,} states"
    if model.silent:
        caption += f" that emit, {len(model.silent):,} silent,"
    caption += f" and {model.K:,} symbols" if model.K else f" and {model.emitter.title} emissions"
    if model.emitter.features:
        caption += f" of {len(model.emitter.features):,} features"
    if len(shown.rows) > MAX_ROWS:
        caption += f": the first {MAX_ROWS} states"
    table = Table(["", in_notation("{pi}"), "moves to", "emits"], rows, caption)
    holders = (
        "<code>.chain</code>" if model.silent else "<code>.initial</code>, <code>.transition</code>"
    )
    where = Markup(f"{holders} and <code>.emission</code> hold it all.")
    return Stack(Section(table, css="hmm-digest"), Paragraph(where))


def _briefly(model: HMM, probability: Number) -> Markup:
    return as_typed(probability if model.kind == "symbolic" else float(probability), 2)


def _largest_entries(model: HMM, row: Array, labels: tuple[Label, ...]) -> Markup:
    """The three largest entries of a row, as in "the 0.4, a 0.2, an 0.1 and 7 more"."""
    used = np.flatnonzero(row != 0)
    if model.kind != "symbolic":
        used = used[np.argsort(-row[used].astype(float), kind="stable")]
    entry = Markup("{} <small>{}</small>")
    text = Markup(", ").join(
        entry.format(shortened(labels[k], 14), _briefly(model, row[k])) for k in used[:3]
    )
    if len(used) > 3:
        text += Markup("<small> and {:,} more</small>").format(len(used) - 3)
    return text


def _what_it_emits(model: HMM, state: ShownState) -> Markup:
    """A state's likeliest symbols, or its first parameters, as in "mean 3, sd 0.5"."""
    if state.emitting is None:
        return Markup("<small>silent</small>")
    emitter = model.emitter
    row = emitter.matrix[state.emitting]
    if emitter.probability_tables:
        return _largest_entries(model, row, emitter.column_headings)
    parameters = zip(emitter.column_headings[:MAX_PARAMETERS], row, strict=False)
    text = Markup(", ").join(f"{heading} " + as_typed(value) for heading, value in parameters)
    if len(row) > MAX_PARAMETERS:
        text += Markup("<small> and {:,} more</small>").format(len(row) - MAX_PARAMETERS)
    return text


@layout.register
def step_blocks(step: EMStep) -> Content:
    """One iteration: the parameters before it, their expected counts, and the new parameters."""
    heading = in_notation("<b>Iteration {}.</b>", step.iteration)
    if step.model.kind != "symbolic":
        before = fixed(float(step.log_likelihood))
        gain = decimal(round(lower_bound(step), 12), 3)
        heading += in_notation(" Before it ln {L} = {}, and it gains at least {}.", before, gain)

    if not _fits_in_tables(step.model):
        body = model_blocks(step.model)
    elif step.model.kind == "float":
        sheet = ParameterSheet(step.model, for_picture=True)
        scene = bands_scene(sheet, iteration_bands(step, is_m_step=True), 760)
        scene.description = "The parameters before, their expected counts, and the new parameters."
        body = Stack(scene, FoldedPart("As a table", step_table(step)))
    else:  # fractions and expressions are too wide for the picture's cells
        table = step_table(step)
        body = Table(table.header, table.rows)  # the heading takes the place of its caption
    return Stack(Paragraph(heading), body, *map(Note, step.notes[:MAX_NOTES]))


@layout.register
def training_blocks(training: Training) -> Content:
    """How the training went, the states that it finds in the data, and the trained model."""
    if not training.log_likelihoods:
        return Stack(Note("Interrupted before the first iteration."), model_blocks(training.model))
    progress: list[Content] = []
    if curves := _training_curves(training):
        progress.append(curves)
        runs = [run for run in training.runs if run.log_likelihoods]
        if len(runs) > 1:
            progress.append(_table_of_runs(runs))
    return Stack(
        Paragraph(_how_it_went(training)),
        Paragraph(_what_was_fitted(training)),
        *map(Note, training.notes[:MAX_NOTES]),
        SideBySide(*progress),
        *_regimes(training),
        _diagram_and_tables(training.model, training.data),
    )


def _regimes(training: Training) -> list[Content]:
    """The first sequence with its most probable path, and the runs of that path as a table."""
    decoding = viterbi(training.model.as_floats(), training.data[0])
    which = "the data"
    if len(training.data) > 1:
        which = f"the first of the {len(training.data):,} sequences"
    words = f"These are the most probable states of {which}."
    if len(decoding.observed) > LONG:
        words += " To zoom in on them, use `ht.viterbi` with the model and the sequence."
    runs = FoldedPart("The runs of each state, as a table", blocks_of(decoding.segments))
    path = paths_picture(decoding.observed, decoding.states, {"path": decoding.indices})
    return [Paragraph(with_code(words)), path, runs]


def _what_was_fitted(training: Training) -> str:
    """How the data were read, and how any names were given to the states."""
    model, count = training.model, len(training.data)
    sequences = "1 sequence" if count == 1 else f"{count:,} sequences"
    observations = "1 observation" if training.length == 1 else f"{training.length:,} observations"
    text = f"It was fitted to {observations} in {sequences}"
    if missing := len(training.data.observed) - training.length:
        text += f", not counting {missing:,} missing"
    if len(model.emitter.features) > 1:
        text += f". Each observation has {len(model.emitter.features):,} features"
    elif count > 1 and not model.emitter.symbols:
        text += ". All the sequences are taken to measure the same one feature"
    if training.order and model.J > 1 and model.states != tuple(range(model.J)):
        first, last = shortened(model.states[0]), shortened(model.states[-1])
        text += (
            f". The names were given to the states in order of their {training.order}, from the "
            f"lowest ({first}) to the highest ({last})"
        )
    return text + "."


def _how_it_went(training: Training) -> Markup:
    values = training.log_likelihoods
    text = in_notation(
        "<b>{} {}.</b> ln {L} went from {} to <b>{}</b>",
        _HOW_IT_STOPPED[training.stopped],
        iterations_in_words(len(values) - 1),
        fixed(values[0]),
        fixed(values[-1]),
    )
    if len(training.runs) > 1:
        text += f", in the best of {len(training.runs)} runs"
    if training.rules.stationary:
        text += in_notation(". The start is stationary, so {pi} follows from {A} and is not free")
    if training.collapsed:
        return (
            text
            + ". A state has collapsed, so the likelihood is inflated, and there is no AIC or BIC."
        )
    return text + in_notation(
        ". With {:,} free parameters, AIC = {} and BIC = {}.",
        training.free_parameters,
        fixed(training.aic, 1),
        fixed(training.bic, 1),
    )


def _table_of_runs(runs: list[Training]) -> Content:
    """The runs from several starts, with the best first."""
    best_first = sorted(range(len(runs)), key=lambda index: -runs[index].log_likelihoods[-1])
    rows = []
    for index in best_first:
        values = runs[index].log_likelihoods
        rows.append([index, len(values) - 1, fixed(values[-1]), runs[index].stopped])
    table = Table(["run", "iterations", in_notation("ln {L}"), "stopped"], rows)
    return table if len(runs) <= MAX_OPEN_RUNS else FoldedPart("Every run", table)


@picture.register
def _training_curves(training: Training) -> Scene | None:
    """ln L by iteration: the chosen run in colour, over any others in grey."""
    best = training.log_likelihoods
    if len(best) < 2:  # no iteration was completed, so there is no curve
        return None
    # A run on a sample of the data has a likelihood of another size, so it is left out.
    others = [
        run.log_likelihoods
        for run in training.runs
        if run.log_likelihoods and run.length == training.length
    ]
    first = 1 if others else 0  # a random start lies so far below that it would flatten the rest
    chart = likelihood_axes([*others, best], 400, 190, first)

    def draw(curve: tuple[float, ...], colour: str, width: float) -> None:
        last = len(curve) - 1
        start = min(first, last)
        chart.line(
            range(start, last + 1), curve[start:], colour, width=width, most_drawn=MAX_POINTS
        )
        chart.dots([last], [curve[last]], colour)

    for curve in others:
        draw(curve, "muted", 1)
    draw(best, "accent", 2.5)
    return chart.scene(f"The log-likelihood goes from {fixed(best[0])} to {fixed(best[-1])}.")
