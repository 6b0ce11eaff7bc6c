"""The gene model as a state diagram, without its states for overlapping genes."""

import numpy as np

from hmmteach.bio.prediction import Prediction
from hmmteach.views.drawing.scene import Box, Scene, Shape, Text
from hmmteach.views.genome.arrows import arrow, loop

_FORWARD = {"+start": (240, 104), "+2": (390, 104), "+3": (560, 104), "+stop": (710, 104)}
_REVERSE = {"−stop": (240, 246), "−2": (390, 246), "−3": (560, 246), "−start": (710, 246)}
_PLACES = {"between": (70, 175), "+codon": (475, 28), "−codon": (475, 322)} | _FORWARD | _REVERSE


def gene_diagram(prediction: Prediction) -> Scene:
    """The states that emit a signal or a codon are tinted. The rest emit any triplet."""
    model, shapes = prediction.model, list[Shape]()
    index = [model.states.index(name) for name in _PLACES]
    a, names = model.transition[np.ix_(index, index)], list(_PLACES)
    for i, j in np.argwhere(a > 0):
        tail, tip, p = _PLACES[names[i]], _PLACES[names[j]], float(a[i, j])
        side = -1 if "−" in names[i] + names[j] else 1
        if i == j:
            shapes += loop(tail[0], tail[1] - 18, p)
        elif names[j] == "between":
            shapes += arrow(
                tail, tip, p, clear=(42, 46), bend=26 * side, label_off=-10 * side, label_at=0.1
            )
        elif "codon" in names[i] + names[j]:
            shapes += arrow(tail, tip, p, clear=(28, 28), label_off=-18 * side)
        else:
            shapes += arrow(tail, tip, p, clear=(42, 42), label_off=(16 if i == 0 else 11) * side)
    for name, (x, y) in _PLACES.items():
        box = Box(
            x - 38, y - 16, 76, 32, "paper", {"+": "s0", "−": "s1"}.get(name[0], "muted"), 16, 2
        )
        tint = box._replace(fill=box.stroke, opacity=0.18 * name[1:].startswith(("st", "co")))
        shapes += [box, tint, Text(x, y, name, 13)]
    shapes.append(Text(0, 28, "a gene on the forward strand", 13, "s0", "start", True))
    shapes.append(Text(0, 322, "a gene on the reverse strand", 13, "s1", "start", True))
    return Scene(
        760, 344, shapes, "From the state between genes, a cycle of states for each strand."
    )
