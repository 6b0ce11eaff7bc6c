"""A sequence written out in lines, with the state under each symbol."""

from collections.abc import Mapping, Sequence

from hmmteach.views.drawing.lettering import shortened, text_width
from hmmteach.views.drawing.palette import state_colour
from hmmteach.views.drawing.scene import Box, Group, Scene, Shape, Text

WIDTH = 760
MOST_LINES = 8
ROW = 22


def strips(
    symbols: Sequence[object], states: Sequence[object], paths: Mapping[str, Sequence[int]]
) -> Scene:
    """The observations above each named path of state indices. It shows the start of a long one."""
    used = sorted({j for path in paths.values() for j in path[: 60 * MOST_LINES]})
    marks = {j: state_mark(states[j], [states[i] for i in used]) for j in used}
    written = [shortened(symbol, 12) for symbol in symbols[: 60 * MOST_LINES]]
    pitch = max(text_width(text, 13) for text in {*written, *marks.values()})
    pitch += 3 if pitch < 14 else 10
    left = max(text_width(name, 12) for name in (*paths, "observed")) + 10
    per_line = max(1, int((WIDTH - left) // pitch))
    per_line -= per_line % 10 if per_line > 10 else 0
    shown, block = min(len(written), per_line * MOST_LINES), ROW * (1 + len(paths)) + 26

    shapes: list[Shape] = []
    for line, first in enumerate(range(0, shown, per_line)):
        row: list[Shape] = [Text(left, 8, f"n = {first}", 11, "muted", "start")]
        for level, name in enumerate(("observed", *paths)):
            row.append(Text(left - 8, 27 + ROW * level, name, 12, "muted", "end"))
        for n in range(first, min(first + per_line, shown)):
            x = left + pitch * (n - first)
            row.append(Text(x + pitch / 2, 27, written[n], 13))
            for level, path in enumerate(paths.values(), start=1):
                j, y = path[n], 27 + ROW * level
                row.append(
                    Box(x, y - 10, pitch, 20, state_colour(j), opacity=0.3 if j % 2 else 0.1)
                )
                row.append(Text(x + pitch / 2, y, marks[j], 13))
        shapes.append(Group(row, dy=line * block))

    key = [f"{marks[j]} = {shortened(states[j])}" for j in used if marks[j] != str(states[j])]
    more = [f"the first {shown:,} of {len(symbols):,} positions"] * (shown < len(symbols))
    height = len(shapes) * block
    if footnote := shortened(";  ".join(key + more), 95):
        shapes.append(Text(left, height + 4, footnote, 12, "muted", "start"))
    described = [
        f"{name}: {' '.join(str(states[j]) for j in path[:40])}{' …' * (len(path) > 40)}."
        for name, path in paths.items()
    ]
    width = left + max(pitch * min(shown, per_line), text_width(footnote, 12)) + 2
    return Scene(width, height + 14 * bool(footnote), shapes, " ".join(described))


def state_mark(label: object, labels: Sequence[object]) -> str:
    """A state's initial, if no other state shares it."""
    initials = [str(other)[0].upper() for other in labels]
    is_word = len(str(label)) > 2 and len(set(initials)) == len(initials)
    return str(label)[0].upper() if is_word else shortened(label, 12)
