"""Quick ways to build HTML, for the pages of a whole class."""

from collections.abc import Iterable

from markupsafe import Markup, escape


def tag(template: str, *values: object) -> Markup:
    """`Markup(template).format(*values)`, at a third of the cost. Plain text is escaped."""
    return Markup(template.format(*(v if type(v) is Markup else escape(v) for v in values)))


def joined(parts: Iterable[object]) -> Markup:
    """The HTML of the parts, one after another. Each is text, `Markup` or a block."""
    return Markup("".join([part if type(part) is Markup else escape(part) for part in parts]))
