"""Blocks as LaTeX: tables as tabular, formulas as they were written, and pictures as TikZ."""

from collections.abc import Iterable
from functools import lru_cache

from hmmteach.views.blocks import Content
from hmmteach.views.drawing.lettering import text_width
from hmmteach.views.drawing.scene import Scene
from hmmteach.views.drawing.tikz import latex_text, tikz_picture
from hmmteach.views.export.latex_tables import LatexCell, LatexTable, narrow_tables, tabular
from hmmteach.views.export.paper import Abreast, PaperItem, Tabular, Verbatim, Words, on_paper

TYPE_SIZE = 8.3  # at which `text_width` gives the points that LaTeX's 10-point type takes
SMALL_TYPE = 0.85  # the width of small type, as a share of that
# \fit shrinks whatever is wider than the line.
PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath,amssymb,booktabs,longtable,tikz}
\newcommand{\fit}[1]{\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{#1}}
\setlength{\parindent}{0pt}\setlength{\parskip}{1ex}\pagestyle{empty}
"""


def latex_of(content: Content) -> str:
    """The content as LaTeX, for the body of a document that begins with `PREAMBLE`."""
    return latex_of_items(on_paper(content))


def latex_of_items(items: Iterable[PaperItem]) -> str:
    """The same for the result of `on_paper`, for a caller that lays some items out itself."""
    return "\n\n".join(map(_latex, items))


def _latex(item: PaperItem) -> str:
    match item:
        case Scene():
            return rf"\fit{{{tikz_picture(item)}}}"
        case Words():
            return item.latex
        case Abreast():
            return latex_of_items(item.items)
        case Verbatim():
            lines = (r"\mbox{" + latex_text(line).replace(" ", "~") + "}" for line in item.lines)
            return "{\\ttfamily\\small " + "\\\\\n".join(lines) + "\\par}"
        case Tabular():
            tables = "\n\n".join(map(tabular, narrow_tables(measured(item))))
            if not item.caption.latex:
                return tables
            return f"\\textbf{{{item.caption.latex}}}\\par\\nopagebreak\n{tables}"


def measured(table: Tabular) -> LatexTable:
    """The table's cells as LaTeX, each with the room that it takes."""
    return [[_measured_cell(tuple(cell)) for cell in row] for row in table.rows]


@lru_cache(maxsize=4096)
def _measured_cell(cell: tuple[Words, ...]) -> LatexCell:
    lines = []
    widths = []
    for line in cell:
        width = text_width(line.markup, TYPE_SIZE)
        if line.is_small:
            lines.append(rf"{{\footnotesize {line.latex}}}")
            widths.append(SMALL_TYPE * width)
        else:
            lines.append(line.latex)
            widths.append(width)
    return LatexCell(lines, max(widths), len(lines))
