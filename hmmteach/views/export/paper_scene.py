"""Blocks as one picture, in which tables and formulas are plain lines of text."""

from collections.abc import Sequence

from markupsafe import Markup

from hmmteach.errors import InputError
from hmmteach.views.blocks import Content
from hmmteach.views.drawing.lettering import plain, text_width, wrapped
from hmmteach.views.drawing.scene import Line, Scene, Shape, Text, beside, padded, stacked
from hmmteach.views.export.paper import Abreast, PaperItem, Tabular, Verbatim, Words, on_paper

TEXT_WIDTH = 760
WIDEST_ROW = 1.2 * TEXT_WIDTH  # of items that stand side by side
LINE_HEIGHT = 22
COLUMN_GAP = 16
MAX_ROWS = 500  # of a table


def scene_of(content: Content) -> Scene:
    """Everything in the content, drawn from top to bottom."""
    items = on_paper(content)
    if not items:
        raise InputError("This view shows nothing yet, so there is nothing to draw.")
    return padded(stacked(*map(_scene, items), gap=10), 8)


def _scene(item: PaperItem) -> Scene:
    match item:
        case Scene():
            return item
        case Tabular():
            return _table(item)
        case Abreast():
            return _side_by_side([_scene(one) for one in item.items])
        case Verbatim():
            # SVG would shrink a run of ordinary spaces to one.
            return _lines([line.replace(" ", "\N{NO-BREAK SPACE}") for line in item.lines])
        case Words():
            lines: list[Markup] = []
            for long_line in item.markup.splitlines():
                lines += wrapped(long_line, TEXT_WIDTH)
            return _lines(lines)


def _side_by_side(scenes: Sequence[Scene]) -> Scene:
    rows: list[Scene] = []
    for scene in scenes:
        if rows and rows[-1].width + scene.width < WIDEST_ROW:
            rows[-1] = beside(rows[-1], scene, gap=24)
        else:
            rows.append(scene)
    return stacked(*rows)


def _lines(lines: Sequence[str]) -> Scene:
    texts = [
        Text(0, LINE_HEIGHT * (row + 0.5), line, anchor="start") for row, line in enumerate(lines)
    ]
    width = max(map(text_width, lines), default=0)
    return Scene(width, LINE_HEIGHT * len(lines), texts, " ".join(map(plain, lines)))


def _table(table: Tabular) -> Scene:
    """The first column is aligned to the left, and the others to the right."""
    if len(table.rows) > MAX_ROWS:
        raise InputError(
            f"A picture holds a table of up to {MAX_ROWS} rows, and this has {len(table.rows):,}. "
            "Save it as .tex or .html."
        )
    caption = table.caption.markup
    rows = [[_on_one_line(cell) for cell in row] for row in table.rows]
    top = LINE_HEIGHT if caption else 0
    shapes: list[Shape] = [Text(0, LINE_HEIGHT / 2, caption, anchor="start", bold=True)]

    left = right = 0.0  # the edges of the column
    for column in range(max(map(len, rows))):
        cells = {index: row[column] for index, row in enumerate(rows) if column < len(row)}
        right = left + max(map(text_width, cells.values()))
        for index, text in cells.items():
            y = top + LINE_HEIGHT * (index + 0.5)
            if column == 0:
                shapes.append(Text(left, y, text, fill="muted", anchor="start"))
            else:
                colour = "muted" if index == 0 else "ink"
                shapes.append(Text(right, y, text, fill=colour, anchor="end"))
        left = right + COLUMN_GAP

    under_header = top + LINE_HEIGHT
    shapes.append(Line([(0, under_header), (right, under_header)], "line"))
    width = max(right, text_width(caption, bold=True))
    return Scene(width, top + LINE_HEIGHT * len(rows), shapes, plain(caption))


def _on_one_line(cell: Sequence[Words]) -> Markup:
    return Markup(" ").join(line.markup for line in cell)
