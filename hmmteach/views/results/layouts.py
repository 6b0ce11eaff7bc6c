"""How a step, a decoding and a sample look as a cell's last line."""

from collections.abc import Callable, Sequence

import numpy as np
from markupsafe import Markup

from hmmteach.core import Step
from hmmteach.inputs.numbers import Number
from hmmteach.notation import get_notation
from hmmteach.notation.numerals import as_typed, fixed, fraction, from_log
from hmmteach.sampling import Sample
from hmmteach.scoring import Decoding
from hmmteach.views.blocks import Content, Note, Paragraph, Stack, Table, bold
from hmmteach.views.display import layout, picture
from hmmteach.views.drawing.scene import Scene
from hmmteach.views.html.parameters import chain_state_names
from hmmteach.views.html.phrases import state_name
from hmmteach.views.results.paths import joint_probability_name
from hmmteach.views.results.timelines import paths_picture

MOST_TERMS = 8  # a step of a model with more states shows its values alone
MOST_IN_ROUTE = 100  # states
# How a step's numbers are written, for each kind of model. A float model holds logarithms.
_WRITERS: dict[str, Callable[[Number], Markup]] = {
    "float": from_log,
    "exact": fraction,
    "symbolic": as_typed,
}


@layout.register
def _step_table(step: Step) -> Table:
    """A row for each state: the terms that make its value, the value, and any back pointer."""
    model = step.model
    notation = get_notation()
    written = _WRITERS[model.kind]
    names = [state_name(label, j) for j, label in enumerate(model.states)]
    is_backward = step.algorithm == "backward"
    state = notation.html("i" if is_backward else "j")

    columns: dict[Markup, Sequence[Content]] = {state: names}
    if len(step.stored_terms) == model.J and 1 < model.J <= MOST_TERMS:
        direction = "to " if is_backward else "from "
        for name, terms in zip(names, step.stored_terms, strict=True):
            columns[direction + name] = [written(term) for term in terms]
    values = [bold(written(value)) for value in step.stored_values]
    columns[notation.symbol(step.algorithm, step.n, state)] = values
    if any(step.survivors):
        pointers = [Markup(" or ").join(names[i] for i in tied) or "–" for tied in step.survivors]
        columns[notation.symbol("pointer", step.n, state)] = pointers
    return Table(columns.keys(), zip(*columns.values(), strict=True))


@picture.register
def _decoding_picture(decoding: Decoding) -> Scene:
    return paths_picture(decoding.observed, decoding.states, {"path": decoding.indices})


@layout.register
def _decoding_layout(decoding: Decoding) -> Content:
    summary: Content
    if decoding.is_possible:
        log = decoding.log_probability
        name = joint_probability_name(decoding.observed)
        summary = Paragraph(name, " = ", from_log(log), ", whose logarithm is ", fixed(log), ".")
    else:
        summary = Note("As a path, these states are impossible: its probability is 0.", "bad")
    return Stack(_decoding_picture(decoding), _route(decoding), summary)


def _route(decoding: Decoding) -> Content:
    """The path with its silent states, if the model has any besides a begin and an end."""
    chain = decoding.model.chain
    if not chain.between or not decoding.is_possible:
        return ""
    name_of = dict(zip(chain.states, chain_state_names(decoding.model), strict=True))
    names = [name_of[state] for state in decoding.route[:MOST_IN_ROUTE]]
    if len(decoding.route) > MOST_IN_ROUTE:
        names.append(Markup("…"))
    return Paragraph("With its silent states: ", Markup(" → ").join(names))


@layout.register
@picture.register
def _sample_picture(sample: Sample) -> Scene:
    index = {state: j for j, state in enumerate(sample.states)}
    path = np.array([index[state] for state in sample.path])
    observed = sample.model.observe(sample.observations)
    return paths_picture(observed, sample.states, {"hidden": path})
