"""sympy's LaTeX, in the order in which a person would write a sum: 1 − p − q, not −p − q + 1."""

from typing import Any

import sympy
from sympy.printing.latex import LatexPrinter


class _Printer(LatexPrinter):  # type: ignore[misc]
    def _as_ordered_terms(self, expr: sympy.Expr, order: Any = None) -> list[sympy.Expr]:
        def size_then_name(term: sympy.Expr) -> tuple[int, str]:
            return len(term.free_symbols), str(term.as_coeff_Mul()[1])

        return sorted(expr.args, key=size_then_name)


def latex(value: Any, names: dict[sympy.Symbol, str] | None = None) -> str:
    value = sympy.S.One * value
    verbatim = {symbol: symbol.name for symbol in value.free_symbols if "_" in symbol.name}
    settings = {"symbol_names": verbatim | (names or {}), "mat_delim": "("}
    return str(_Printer(settings).doprint(value))
