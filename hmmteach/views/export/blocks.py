"""TRANSITIONAL: HTML read back, for the views that do not yet return blocks."""

import re
from collections.abc import Iterator, Sequence
from html.parser import HTMLParser
from xml.etree.ElementTree import Element, SubElement

from markupsafe import Markup, escape

from hmmteach.views.drawing.scene import Scene
from hmmteach.views.drawing.svg import read_svg
from hmmteach.views.drawing.tikz import latex_text
from hmmteach.views.export.paper import Abreast, Tabular, Words
from hmmteach.views.export.paper import PaperItem as Block
from hmmteach.views.export.paper import Verbatim as Listing
from hmmteach.views.export.paper_latex import PREAMBLE, measured
from hmmteach.views.export.paper_latex import latex_of_items as as_latex

__all__ = ["PREAMBLE", "Abreast", "Block", "Tabular", "as_latex", "measured", "read_blocks"]

_VOID = {"br", "hr", "img", "input", "link", "meta", "wbr"}
_UNSEEN = {"script", "style", "button", "select", "annotation", "template", "caption"}
_INLINE = {"a", "b", "code", "em", "i", "input", "label", "math", "small", "span", "strong", "sub"}
_INLINE |= {"sup", "text", "time", "kbd", "mark", "wbr"}
_STYLES = {"b": "b", "strong": "b", "i": "i", "em": "i", "sub": "sub", "sup": "sup"}
_HEADINGS = {"h1", "h2", "h3", "h4", "summary"}
_SCRIPTS = {"msub": ["sub"], "munder": ["sub"], "msup": ["sup"]}
_SCRIPTS |= {"msubsup": ["sub", "sup"], "munderover": ["sub", "sup"]}


class _Parser(HTMLParser):
    """Builds a tree in which each run of text is an element too."""

    def __init__(self) -> None:
        super().__init__()
        self.open = [Element("div")]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        element = SubElement(self.open[-1], tag, {name: value or "" for name, value in attrs})
        self.open += [element] * (tag not in _VOID)

    def handle_endtag(self, tag: str) -> None:
        if depths := [depth for depth, element in enumerate(self.open) if element.tag == tag]:
            del self.open[max(1, depths[-1]) :]

    def handle_data(self, data: str) -> None:
        SubElement(self.open[-1], "text").text = data


def read_blocks(page: str) -> list[Block]:
    """The items of a page."""
    # Pictures are set aside first: they are XML, and most of the page.
    parser, pictures = _Parser(), list[str]()

    def set_aside(found: re.Match[str]) -> str:
        pictures.append(found[0])
        return f'<svg id="{len(pictures) - 1}"></svg>'

    parser.feed(re.sub(r'(?s)<svg class="hmm-scene".*?</svg>', set_aside, str(page)))
    parser.close()
    return list(_blocks(parser.open[0], list(map(read_svg, pictures))))


def _is_seen(element: Element) -> bool:
    hidden = "hidden" in element.attrib or "hmm-unseen" in element.get("class", "")
    return not hidden and element.tag not in _UNSEEN


def _blocks(parent: Element, scenes: Sequence[Scene]) -> Iterator[Block]:
    run: list[Element] = []
    for element in [*filter(_is_seen, parent), Element("div")]:
        inline = element.tag in _INLINE and element.get("display") != "block"
        if inline and element.find(".//svg") is None:
            run.append(element)
            continue
        if (words := _words(run)).markup:
            bold = Words(Markup("<b>{}</b>").format(words.markup), rf"\textbf{{{words.latex}}}")
            yield bold if parent.tag in _HEADINGS else words
        run = []
        if element.tag == "svg" and element.get("id", "").isdecimal():
            yield scenes[int(element.attrib["id"])]
        elif element.tag == "math":
            yield _words([element])
        elif element.tag in ("pre", "textarea"):
            yield Listing("".join(element.itertext()).strip("\n").splitlines())
        elif element.tag == "table":
            rows = [[_cell(c) for c in row if c.tag != "text"] for row in element.iter("tr")]
            caption = _words([part for one in element.iter("caption") for part in one])
            yield from [Tabular(caption, rows)] * any(rows)
        elif len(element) and (inside := list(_blocks(element, scenes))):
            yield from [Abreast(inside)] if "hmm-row" in element.get("class", "") else inside


def _cell(cell: Element) -> list[Words]:
    lines: list[list[Element]] = [[]]
    for element in cell:
        if element.tag == "br":
            lines.append([])
        else:
            lines[-1].append(element)
    return [
        _words(line)._replace(is_small=[element.tag for element in line] == ["small"])
        for line in lines
    ]


def _words(elements: Sequence[Element]) -> Words:
    """Text and formulas. Each formula waits as a private character while the text is escaped."""
    formulas: list[Element] = []

    def written(element: Element) -> str:
        if element.tag == "math":
            formulas.append(element)
            return "\ue000"
        if element.tag == "input":
            return f" {escape(element.get('value') or '____')} " * (element.get("type") != "radio")
        inside = escape(element.text or "") + Markup(
            "".join(map(written, filter(_is_seen, element)))
        )
        if tag := _STYLES.get(element.tag):
            return f"<{tag}>{inside}</{tag}>"
        apart = element.tag not in _INLINE or "class" in element.attrib  # by the stylesheet
        return f" {inside} " if apart else str(inside)

    text = " ".join("".join(map(written, filter(_is_seen, elements))).split())
    first, *rest = re.sub(r" (?=[,.;:)](?: |$))", "", text).split("\ue000")
    markup, latex = first, latex_text(Markup(first))
    for formula, after in zip(formulas, rest, strict=False):
        markup += (
            flat := " ".join(_flattened(formula).replace("</i><i>", "").split(" ")).strip()
        ) + after
        latex += _typeset(formula, flat) + latex_text(Markup(after))
    return Words(Markup(markup), latex)


def _typeset(formula: Element, flat: str) -> str:
    # A backslash that survives in MathML is a command that is not mathematics, such as \input.
    source = re.sub(r"(?<!\\)([%#$])", r"\\\1", formula.get("data-tex", ""))
    if not source or "\\" in flat or re.search(r"\^\^|\\(href|def|newcommand|style)", source):
        return latex_text(Markup(flat))
    source = re.sub(r"[^\x00-\x7f]", lambda found: rf"\mbox{{{latex_text(found[0])}}}", source)
    if re.match(r"\s*\\begin\{(align|equation|gather|multline)\*?\}", source):
        return source
    return (
        rf"\fit{{$\displaystyle {source}$}}" if formula.get("display") == "block" else f"${source}$"
    )


def _flattened(element: Element, tight: bool = False) -> str:
    """MathML on one line, or on one for each row of a table."""
    tag, children = element.tag, [child for child in element if child.tag != "text"]
    if not children:
        text = str(escape("".join(element.itertext())))
        if (
            tag == "mi"
            and len(text) == 1
            and text.isalpha()
            and "mathvariant" not in element.attrib
        ):
            return f"<i>{text}</i>"
        if tag == "mo" and not tight and text not in "()[]{}∑∏…′*":
            return f"{text} " if text in ",;:" else f" {text} "
        return " " if tag == "mspace" else text
    if tag in _SCRIPTS:
        scripts = zip(_SCRIPTS[tag], children[1:], strict=False)
        marks = "".join(f"<{at}>{_flattened(script, True)}</{at}>" for at, script in scripts)
        return _flattened(children[0], tight) + (
            re.sub("</?su[bp]>", "", marks) if tight else marks
        )
    parts = [_flattened(child, tight) for child in filter(_is_seen, children)]
    if tag == "mfrac":
        return f"[{' / '.join(map(_bracketed, parts))}] "
    if tag == "mover":
        return parts[0] + ("\u0302" if parts[-1].strip() in "ˆ^" else "\u0304")
    return (
        f"√({''.join(parts)})"
        if tag == "msqrt"
        else ((", " if tight else "\n") * (tag == "mtable")).join(parts)
    )


def _bracketed(part: str) -> str:
    return f"({part})" if " " in re.sub(r"\(.*?\)", "", part).strip() else part
