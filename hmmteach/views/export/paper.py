"""Blocks reduced to the few things that paper shows: words, listings, tables and pictures.

Paper has no stylesheet, and nothing on it folds. So notes, cards and folded parts all become
what they hold, one thing under another. `paper_scene` and `paper_latex` then set the result.
"""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from markupsafe import Markup, escape

from hmmteach.views.blocks import (
    LINE_BREAK,
    Container,
    Content,
    FoldedPart,
    Formula,
    Heading,
    Listing,
    Note,
    OwnHtml,
    Phrase,
    Prose,
    Section,
    SideBySide,
    Stack,
    Table,
)
from hmmteach.views.drawing.lettering import runs
from hmmteach.views.drawing.scene import Scene
from hmmteach.views.drawing.tikz import latex_text
from hmmteach.views.export.flat_formulas import flattened
from hmmteach.views.html.maths import mathml


class Words(NamedTuple):
    """A paragraph, or one line of a table's cell, written both for a picture and for LaTeX."""

    markup: Markup  # with the tags sub, sup, i and b alone
    latex: str
    is_small: bool = False


class Verbatim(NamedTuple):
    """The lines of a listing, as plain text."""

    lines: list[str]


class Tabular(NamedTuple):
    """A table. Its first row heads the columns."""

    caption: Words
    rows: list[list[list[Words]]]  # the lines of each cell of each row


class Abreast(NamedTuple):
    """Items that stand side by side, as far as there is room."""

    items: list["PaperItem"]


PaperItem: TypeAlias = Words | Verbatim | Tabular | Abreast | Scene
_Piece: TypeAlias = Markup | Formula  # what a line is made of

_STYLE_TAGS = ("b", "i", "sub", "sup", "small")
_OTHER_TAG = re.compile(r"</?(?!(?:b|i|sub|sup)\b)\w+[^>]*>")
_SPACE_BEFORE_PUNCTUATION = re.compile(r" (?=[,.;:)](?: |$))")
_SPACE = Markup(" ")


def on_paper(content: Content) -> list[PaperItem]:
    """What paper shows of the content, from top to bottom."""
    return _items([content])


def _items(parts: Iterable[object]) -> list[PaperItem]:
    """Neighbouring text and formulas join into one paragraph. Every other part stands alone."""
    items: list[PaperItem] = []
    for is_text, group in itertools.groupby(_unstacked(parts), _is_within_a_line):
        if is_text:
            words = _words(_pieces(group))
            if words.markup:
                items.append(words)
        else:
            for block in group:
                items += _items_of_block(block)
    return items


def _unstacked(parts: Iterable[object]) -> Iterator[object]:
    """The parts, with each stack opened and each piece of own HTML replaced by its stand-in."""
    for part in parts:
        if isinstance(part, Stack):
            yield from _unstacked(part.parts)
        elif isinstance(part, OwnHtml):
            yield from _unstacked([part.on_paper])
        else:
            yield part


def _is_within_a_line(part: object) -> bool:
    if isinstance(part, Formula):
        return not part.display
    return isinstance(part, str | Phrase)


def _items_of_block(block: object) -> Sequence[PaperItem]:
    match block:
        case Scene():
            return [block]
        case Formula():
            return [_words([block])]
        case Heading():
            return [_bold(item) for item in _items(block.parts)]
        case Container():
            return _items(block.parts)
        case Note():
            return on_paper(block.message)
        case FoldedPart():
            return _items([Heading(block.summary), Section(block.content)])
        case SideBySide():
            items = _items(block.parts)
            return [Abreast(items)] if items else []
        case Table():
            rows = [[_cell(item) for item in row] for row in (block.header, *block.rows)]
            return [Tabular(_words(_pieces([block.caption])), rows)]
        case Listing():
            text = "".join(run.text for run in runs(block.text))
            return [Verbatim(text.strip("\n").splitlines())]
        case Prose():
            from hmmteach.views.export.markdown_blocks import markdown_blocks

            return on_paper(markdown_blocks(block.markdown))
    raise TypeError(f"A {type(block).__name__} is not a block.")


def _bold(item: PaperItem) -> PaperItem:
    if not isinstance(item, Words):
        return item
    return Words(Markup("<b>{}</b>").format(item.markup), rf"\textbf{{{item.latex}}}")


def _pieces(parts: Iterable[object]) -> Iterator[_Piece]:
    """The text and the formulas of parts that must share a line, such as those of a cell."""
    for part in _unstacked(parts):
        if isinstance(part, Formula):
            yield part
        elif isinstance(part, Container):
            yield from _pieces_of_container(part)
        else:
            yield escape(part)


def _pieces_of_container(container: Container) -> list[_Piece]:
    pieces = list(_pieces(container.parts))
    if container.tag in _STYLE_TAGS:
        return [Markup(f"<{container.tag}>"), *pieces, Markup(f"</{container.tag}>")]
    if isinstance(container, Phrase) and not container.css:
        return pieces
    return [_SPACE, *pieces, _SPACE]  # on a screen, the stylesheet sets it apart


def _cell(item: object) -> list[Words]:
    """The lines of a table's cell."""
    lines: list[list[_Piece]] = [[]]
    for piece in _pieces([item]):
        if isinstance(piece, Formula):
            lines[-1].append(piece)
        else:
            end_of_this_line, *further_lines = piece.split(LINE_BREAK)
            lines[-1].append(end_of_this_line)
            lines += [[text] for text in further_lines]
    return [_words(line)._replace(is_small=_is_all_small(line)) for line in lines]


def _is_all_small(line: Sequence[_Piece]) -> bool:
    text = "".join(piece for piece in line if isinstance(piece, str))
    return text.startswith("<small") and text.endswith("</small>")


def _words(pieces: Iterable[_Piece]) -> Words:
    """Join text and formulas into one paragraph."""
    texts = [""]  # what stands before, between and after the formulas
    formulas: list[Words] = []
    for piece in pieces:
        if isinstance(piece, Formula):
            formulas.append(_formula_words(piece.latex, piece.display))
            texts.append("")
        else:
            texts[-1] += str(piece)
    texts = [_tidied(text) for text in texts]
    texts[0] = texts[0].lstrip()
    texts[-1] = texts[-1].rstrip()

    markup = Markup(texts[0])
    latex = latex_text(markup)
    for formula, text in zip(formulas, texts[1:], strict=True):
        markup += formula.markup + Markup(text)
        latex += formula.latex + latex_text(Markup(text))
    return Words(markup, latex)


def _tidied(text: str) -> str:
    """Drop the tags that paper does not know, and the spaces that a browser would not show."""
    text = text.replace("<br>", " ").replace("&nbsp;", " ").replace("&emsp;", " ")
    text = re.sub(r"\s+", " ", _OTHER_TAG.sub("", text))
    return _SPACE_BEFORE_PUNCTUATION.sub("", text)


@lru_cache(maxsize=2048)  # the exam papers of a class share their formulas
def _formula_words(source: str, display: bool) -> Words:
    tree = mathml(source, display)
    if tree is None:
        return Words(escape(source), latex_text(source))
    flat = flattened(tree)
    # A backslash that survives in MathML is a command that is not mathematics, such as \input.
    could_run_commands = "\\" in flat or re.search(r"\^\^|\\(href|def|newcommand|style)", source)
    if could_run_commands or not source:
        return Words(flat, latex_text(flat))
    return Words(flat, _in_maths_mode(source, display))


def _in_maths_mode(source: str, display: bool) -> str:
    """A formula as pdflatex needs it in running text."""
    source = re.sub(r"(?<!\\)([%#$])", r"\\\1", source)
    source = re.sub(r"[^\x00-\x7f]", lambda found: rf"\mbox{{{latex_text(found[0])}}}", source)
    if re.match(r"\s*\\begin\{(align|equation|gather|multline)\*?\}", source):
        return source
    return rf"\fit{{$\displaystyle {source}$}}" if display else f"${source}$"
