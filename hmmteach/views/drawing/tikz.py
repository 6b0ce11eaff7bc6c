"""Scenes as TikZ, in a standalone document whose picture can be pasted into slides."""

import unicodedata
from functools import lru_cache

from hmmteach.views.drawing.lettering import TextRun, runs
from hmmteach.views.drawing.palette import COLOURS, print_colour
from hmmteach.views.drawing.scene import Area, Box, Leaf, Line, Scene, Text, leaves, strokes

POINTS_PER_PIXEL = 0.75
_ANCHORS = {"start": "mid west", "middle": "mid", "end": "mid east"}
# Characters that pdflatex can set only in a formula.
_MATHS = {
    "−": "-",
    "×": r"\times",
    "÷": r"\div",
    "·": r"\cdot",
    "≈": r"\approx",
    "≤": r"\leq",
    "≥": r"\geq",
    "∞": r"\infty",
    "→": r"\rightarrow",
    "←": r"\leftarrow",
    "∗": r"\ast",
    "ℓ": r"\ell",
    "✓": r"\surd",
    "☐": r"\bigcirc",
    "✗": r"\times",
    "∑": r"\Sigma",
    "∏": r"\Pi",
    "√": r"\surd",
    "≠": r"\neq",
    "±": r"\pm",
    "⊥": r"\perp",
    "∣": r"\mid",
    "∈": r"\in",
    "⋅": r"\cdot",
    "⋯": r"\cdots",
    "′": r"\prime",
    "½": r"\frac12",
    **{digit: f"{{}}_{k}" for k, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{digit: f"{{}}^{k}" for k, digit in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    "<": "<",
    ">": ">",
    "|": "|",
}
_ESCAPES = {
    **{letter: f"\\{letter}" for letter in "#$%&_{}"},
    **{letter: f"${{{command}}}$" for letter, command in _MATHS.items()},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "…": r"\dots{}",
    "–": "{--}",
    "—": "{---}",
    "‘": "{`}",
    "’": "{'}",
    "“": "{``}",
    "”": "{''}",
    "-": "{-}",  # no ligatures
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
}
_MISSING_LATIN = "ÐðÞþĄąĘęĮįŲųĐđĦħĸĿŀŉŊŋŦŧ"  # which LaTeX's default fonts lack
_GREEK_CAPITALS = ("Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Phi", "Psi", "Omega")


def tikz(scene: Scene) -> str:
    """A whole document, whose one page is the size of the picture."""
    head = "\\documentclass[tikz]{standalone}\n\\begin{document}\n"
    return f"{head}{tikz_picture(scene)}\\end{{document}}\n"


def tikz_picture(scene: Scene) -> str:
    """The scene as a tikzpicture, which needs only the package tikz."""
    lines = [
        r"\begin{tikzpicture}[x=0.75pt, y=-0.75pt, line join=round, inner sep=0pt]",
        *(
            rf"\definecolor{{hmm{name}}}{{HTML}}{{{print_colour(name)[1:].upper()}}}"
            for name in COLOURS
        ),
        rf"\useasboundingbox (0,0) rectangle ({scene.width:.1f},{scene.height:.1f});",
        *(_command(*leaf) for leaf in leaves(scene.shapes)),
        r"\end{tikzpicture}",
    ]
    return "\n".join(lines) + "\n"


def _command(shape: Leaf, dx: float, dy: float) -> str:
    """The command that draws one shape, moved by (dx, dy)."""

    def at(x: float, y: float) -> str:
        return f"({x + dx:.1f},{y + dy:.1f})"

    match shape:
        case Text():
            words = latex_text(shape.text)
            return rf"\node[{_text_options(shape)}] at {at(shape.x, shape.y)} {{{words}}};"
        case Box():
            far_corner = at(shape.x + shape.width, shape.y + shape.height)
            return rf"\path[{_box_options(shape)}] {at(shape.x, shape.y)} rectangle {far_corner};"
        case Line():
            style = _pen(shape.stroke, shape.width, shape.dashed)
            if shape.rounded:
                style += ", line cap=round"
        case Area():
            style = f"fill=hmm{shape.fill}"
    parts = [" -- ".join(at(*point) for point in part) for part in strokes(shape.points)]
    path = "\n  ".join(parts)
    return rf"\path[{style}, opacity={shape.opacity:.2f}] {path};"


def _pen(colour: str, width: float, dashed: bool) -> str:
    options = f"draw=hmm{colour}, line width={POINTS_PER_PIXEL * width:.2f}pt"
    return f"{options}, dashed" if dashed else options


def _box_options(box: Box) -> str:
    options = [f"rounded corners={POINTS_PER_PIXEL * box.radius:.1f}pt"]
    if box.fill:
        options.append(f"fill=hmm{box.fill}, fill opacity={box.opacity:.2f}")
    if box.stroke:
        options.append(_pen(box.stroke, box.stroke_width, box.dashed))
    return ", ".join(options)


def _text_options(text: Text) -> str:
    size = 0.8 * text.size  # in points
    font = rf"\sffamily\fontsize{{{size:.1f}}}{{{size:.1f}}}\selectfont"
    if text.bold:
        font += r"\bfseries"
    options = [f"anchor={_ANCHORS[text.anchor]}", f"text=hmm{text.fill}", f"font={font}"]
    if not text.upright:
        options.append("rotate=90")
    return ", ".join(options)


@lru_cache(maxsize=4096, typed=True)  # tables repeat their headings and many of their numbers
def latex_text(text: str) -> str:
    """Any text, or a `Markup` with sub, sup, i and b, as LaTeX that pdflatex can set."""
    return "".join(map(_styled_run, runs(text)))


def _styled_run(run: TextRun) -> str:
    latex = _letters(run.text)
    if run.italic:
        latex = rf"\textit{{{latex}}}"
    if run.bold:
        latex = rf"\textbf{{{latex}}}"
    if run.script == "sub":
        latex = rf"\textsubscript{{{latex}}}"
    if run.script == "sup":
        latex = rf"\textsuperscript{{{latex}}}"
    return latex


def _letters(text: str) -> str:
    letters: list[str] = []
    for letter in unicodedata.normalize("NFC", text):
        if letter == "\N{COMBINING CIRCUMFLEX ACCENT}" and letters:
            letters[-1] = rf"$\hat{{\mbox{{{letters[-1]}}}}}$"
        else:
            letters.append(_letter(letter))
    return "".join(letters)


def _letter(letter: str) -> str:
    """One character as LaTeX. One that plain pdflatex cannot set is shown as its code point."""
    if letter in _ESCAPES:
        return _ESCAPES[letter]
    if letter.isspace():
        return " "
    is_ascii = " " < letter <= "~"
    is_accented_latin = "À" <= letter <= "ž" and letter not in _MISSING_LATIN
    if is_ascii or is_accented_latin:
        return letter
    return _greek_letter(letter) or f"[U+{ord(letter):04X}]"


def _greek_letter(letter: str) -> str | None:
    """LaTeX names these as Unicode does, which however spells lambda without the b."""
    match unicodedata.name(letter, "").replace("LAMDA", "LAMBDA").split():
        case ["GREEK", "SMALL", "LETTER", "OMICRON"]:
            return "o"
        case ["GREEK", "SMALL", "LETTER", name]:
            return rf"$\{name.lower()}$"
        case ["GREEK", "CAPITAL", "LETTER", *_, name] if name.title() in _GREEK_CAPITALS:
            return rf"$\{name.title()}$"
    return None
