"""Writing sympy's expressions in a model's entries as LaTeX."""

from typing import Any

import sympy
from sympy.printing.latex import LatexPrinter


class _ShortTermsFirstPrinter(LatexPrinter):  # type: ignore[misc]
    """Writes the terms with the fewest symbols first: 1 − p, where sympy would write −p + 1."""

    def _as_ordered_terms(self, expr: sympy.Expr, order: Any = None) -> list[sympy.Expr]:
        def size_then_name(term: sympy.Expr) -> tuple[int, str]:
            _, without_coefficient = term.as_coeff_Mul()
            return len(term.free_symbols), str(without_coefficient)

        return sorted(expr.args, key=size_then_name)


def sympy_latex(value: Any, names: dict[sympy.Symbol, str] | None = None) -> str:
    """A number, expression or matrix as LaTeX. `names` says how to write some of its symbols."""
    value = sympy.S.One * value  # a Python number becomes sympy's
    already_latex = {symbol: symbol.name for symbol in value.free_symbols if "_" in symbol.name}
    settings = {"symbol_names": already_latex | (names or {}), "mat_delim": "("}
    return str(_ShortTermsFirstPrinter(settings).doprint(value))


def sympy_pieces(value: sympy.Expr) -> list[str]:
    """An expression as LaTeX that can wrap: a piece for each path, and / for a fraction bar."""
    if _is_sum_over_paths(value):
        terms = sorted(value.args, key=lambda term: str(term).count("-"))  # the simplest first
        pieces = sympy_pieces(terms[0])
        for term in terms[1:]:
            pieces += _between("{}+ ", sympy_pieces(term), "")
        return pieces
    top, bottom = sympy.fraction(value)
    if bottom == 1:
        return _product_pieces(top)
    if bottom.is_Mul:
        return _product_pieces(top) + _between(r"\;/\;(", _product_pieces(bottom), ")")
    return _product_pieces(top) + _between(r"\;/\;", _product_pieces(bottom), "")


def _is_sum_over_paths(value: sympy.Expr) -> bool:
    """Is it a sum in which some entry is added? A row's last entry, 1 − a − b, is not."""
    if not value.is_Add:
        return False
    return any(term.free_symbols and term.as_coeff_Mul()[0] > 0 for term in value.args)


def _product_pieces(value: sympy.Expr) -> list[str]:
    """A product, with its short factors together in the first piece and its long sums after."""

    def first_symbol(factor: sympy.Expr) -> str:
        return min(map(str, factor.free_symbols), default="")

    short_factors = []
    long_pieces = []
    for factor in sorted(sympy.Mul.make_args(value), key=first_symbol):
        base, power = factor.as_base_exp()
        exponent = "" if power == 1 else f"^{{{power}}}"
        if _is_sum_over_paths(base):
            long_pieces += _between("[", sympy_pieces(base), "]" + exponent)
        elif base.is_Add:
            short_factors.append(f"({sympy_latex(base)}){exponent}")
        else:
            short_factors.append(sympy_latex(base) + exponent)
    if not short_factors:
        return long_pieces
    return [r"\,".join(short_factors), *long_pieces]


def _between(opening: str, pieces: list[str], closing: str) -> list[str]:
    """The pieces, with some text before the first and some after the last."""
    pieces = list(pieces)
    pieces[0] = opening + pieces[0]
    pieces[-1] += closing
    return pieces
