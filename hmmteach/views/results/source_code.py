"""A function's code beside the formula that it computes."""

import inspect
import textwrap
from typing import Any

from markupsafe import Markup

from hmmteach.errors import InputError
from hmmteach.views.blocks import Formula, Listing, SideBySide
from hmmteach.views.display import Output


def source(*functions: Any, formula: str = "") -> Output:
    r"""The code of some functions, highlighted, beside a formula.

    Parameters
    ----------
    *functions
        Functions, methods or classes that are written in Python.
    formula : str, optional
        LaTeX, without dollar signs.

    Returns
    -------
    view
        The formula and the listing. A terminal prints the code alone.

    Examples
    --------
    >>> import statistics
    >>> from hmmteach import views
    >>> views.source(statistics.mean, formula=r"\frac{1}{n} \sum_i x_i")
    def mean(data):
    ...
    """
    try:
        code = "\n\n".join(textwrap.dedent(inspect.getsource(one)) for one in functions)
    except (OSError, TypeError) as error:
        raise InputError(f"There is no Python source to show: {error}.") from None
    typeset = Formula(formula, display=True) if formula else ""
    return Output(SideBySide(typeset, _highlighted(code)), words=code)


def _highlighted(code: str) -> Listing:
    from pygments import highlight
    from pygments.formatters import HtmlFormatter
    from pygments.lexers import PythonLexer

    coloured = Markup(highlight(code, PythonLexer(), HtmlFormatter(nowrap=True)))
    # Each line is an element of its own, so that the stylesheet can indent one that wraps.
    lines = (Markup("<span>{}\n</span>").format(line) for line in coloured.splitlines())
    return Listing(Markup().join(lines), css="hmm-code")
