"""A formula as a line of styled text, which is all that a picture can hold.

latex2mathml reads the LaTeX, and this flattens the tree that it gives.
"""

import re
from xml.etree.ElementTree import Element

from markupsafe import Markup, escape

# The scripts that follow the base in each kind of element. Limits become indices.
_SCRIPTS = {
    "msub": ["sub"],
    "munder": ["sub"],
    "msup": ["sup"],
    "msubsup": ["sub", "sup"],
    "munderover": ["sub", "sup"],
}
_UNSPACED_OPERATORS = "()[]{}∑∏…′*"


def flattened(formula: Element) -> Markup:
    """MathML on one line, or on one line for each row of an array. A fraction is "[a / b]"."""
    return Markup(_flat(formula).replace("</i><i>", "").strip())


def _flat(element: Element, in_script: bool = False) -> str:
    """Inside a script there is no room for spaces, and no second level of scripts."""
    if len(element) == 0:
        return _flat_token(element, in_script)
    if element.tag in _SCRIPTS:
        return _flat_scripts(element, in_script)

    parts = [_flat(child, in_script) for child in element]
    match element.tag:
        case "mfrac":
            return f"[{' / '.join(map(_bracketed, parts))}] "
        case "mover":
            is_hat = parts[-1].strip() in "ˆ^"
            accent = "\N{COMBINING CIRCUMFLEX ACCENT}" if is_hat else "\N{COMBINING MACRON}"
            return parts[0] + accent
        case "msqrt":
            return f"√({''.join(parts)})"
        case "mtable":
            between_rows = ", " if in_script else "\n"
            return between_rows.join(parts)
        case _:
            return "".join(parts)


def _flat_token(token: Element, in_script: bool) -> str:
    """A letter, a number, an operator or a space."""
    text = str(escape(token.text or ""))
    is_letter = token.tag == "mi" and len(text) == 1 and text.isalpha()
    if is_letter and "mathvariant" not in token.attrib:
        return f"<i>{text}</i>"
    if token.tag == "mo" and not in_script and text not in _UNSPACED_OPERATORS:
        return f"{text} " if text in ",;:" else f" {text} "
    if token.tag == "mspace":
        return " "
    return text


def _flat_scripts(element: Element, in_script: bool) -> str:
    base, *scripts = element
    written = _flat(base, in_script)
    for tag, script in zip(_SCRIPTS[element.tag], scripts, strict=False):
        text = _flat(script, in_script=True)
        written += text if in_script else f"<{tag}>{text}</{tag}>"
    return written


def _bracketed(part: str) -> str:
    """The top or bottom of a fraction, in brackets if it has several terms."""
    outside_brackets = re.sub(r"\(.*?\)", "", part).strip()
    return f"({part})" if " " in outside_brackets else part
