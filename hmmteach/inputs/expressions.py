"""Reading typed numbers, arithmetic and formulae with a small grammar. Nothing typed is run."""

import math
import numbers
import re
import reprlib
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, NamedTuple

from hmmteach.errors import InputError
from hmmteach.inputs.spelling import refuse_unclear, standard_spelling

MAX_LENGTH = 1_000  # characters of arithmetic
MAX_DIGITS = 9_000  # characters of a plain number or fraction, as a saved model may hold
MAX_BITS = 50_000  # in any one value, which leaves room for 1e-9999
MAX_WORK = 500_000  # bits in all the values on the way to an answer
_WORK_OF_A_CALL = 2_000  # a logarithm or a root costs as much as this many bits
_MAX_EXPONENT = 23_000  # of e, which is about 10^9999

# An irrational value is worked to 50 figures and kept to 40, so that 8^(1/3) is 2.
_WORKING = Context(prec=50, Emin=MIN_EMIN, Emax=MAX_EMAX)
_KEPT = Context(prec=40, Emin=MIN_EMIN, Emax=MAX_EMAX)
CONSTANTS = {
    "e": Fraction(_WORKING.exp(1)),
    "π": Fraction("3.1415926535897932384626433832795028841971693993751"),
}

_NUMBER = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_PLAIN = re.compile(rf"([+-]?)({_NUMBER})(?:\s*/\s*({_NUMBER}))?\s*(%?)")
_GRAMMAR = rf"""
    ?start: sum
    ?sum: product | sum "+" product -> add | sum "-" product -> subtract
    ?product: signed | product "*" signed -> multiply | product "/" signed -> divide
            | product implicit -> multiply
    ?signed: raised | "-" signed -> negate | "+" signed
    ?raised: atom | atom "^" signed -> power | bare
    ?implicit: group | group "^" signed -> power | bare
    ?bare: FUNCTION argument -> call
    ?argument: simple | simple "^" signed -> power
    ?atom: group | number
    ?simple: number | NAME -> letter
    ?number: NUMBER -> number | NUMBER "%" -> percent
    ?group: NAME -> letter | "(" sum ")" | FUNCTION "(" sum ")" -> call
    FUNCTION.2: /ln|log2(?![0-9])|log10(?![0-9])|exp|sqrt|cbrt/
    NAME: /[^\W\d_][0-9]*/
    NUMBER: /{_NUMBER}/
    %ignore /\s+/
"""
_TOO_LARGE = "the numbers in it are too large, or too small, to work with"
# How many operands each operation takes. Those that are not listed take two.
_OPERANDS = {"number": 0, "percent": 0, "letter": 0, "negate": 1, "call": 1}


class Operation(NamedTuple):
    """One step of an expression."""

    name: str  # one of the names after "->" in the grammar, such as "number" or "add"
    text: str = ""  # the number, the letter or the function, if the step has one


@dataclass(frozen=True)
class Expression:
    """What was typed, as operations in postfix order: 1 + 2·x is held as 1, 2, x, multiply, add."""

    operations: tuple[Operation, ...]

    @property
    def letters(self) -> set[str]:
        """The letters that occur in it. They include e and π, which may be given other values."""
        return {text for name, text in self.operations if name == "letter"}

    @property
    def is_plain(self) -> bool:
        """Whether it is just one number, with any sign."""
        return [name for name, _ in self.operations if name != "negate"] == ["number"]

    def given(self, letters: Mapping[str, Fraction | str]) -> "Expression":
        """The same expression, with these letters replaced by their values."""
        values = {letter: read(value) for letter, value in letters.items()}
        operations: list[Operation] = []
        for name, text in self.operations:
            if name == "letter" and text in values:
                operations += values[text].operations
            else:
                operations.append(Operation(name, text))
        return Expression(tuple(operations))

    def fold(self, apply: Callable[..., Any]) -> Any:
        """Call `apply(name, text, *operands)` for each operation, and give the last result.

        The operands are the results of earlier calls. They are kept on a stack, and not by
        recursion, so that brackets may be nested to any depth.
        """
        stack: list[Any] = []
        for name, text in self.operations:
            first_operand = len(stack) - _OPERANDS.get(name, 2)
            operands = stack[first_operand:]
            del stack[first_operand:]
            stack.append(apply(name, text, *operands))
        return stack[0]

    def value(self, letters: Mapping[str, Fraction] | None = None) -> Fraction:
        """The value: exact, or to 40 figures where a root, a logarithm or a constant comes in."""
        match self.operations:
            case [("number", digits)]:  # the commonest case, made quick
                return _checked(_number(digits))
        known = {**CONSTANTS, **(letters or {})}
        work = 0

        def apply(name: str, text: str, *operands: Fraction) -> Fraction:
            nonlocal work
            if name == "letter" and text not in known:
                raise InputError(f"it holds the letter {text}, where a number is needed")
            result = known[text] if name == "letter" else operate(name, text, *operands)
            work += _bits(result)
            if name == "call":
                work += _WORK_OF_A_CALL
            if work > MAX_WORK:
                raise InputError(_TOO_LARGE)
            return _checked(result)

        return Fraction(self.fold(apply))

    def __str__(self) -> str:
        return str(self.fold(_written).text)


def read(typed: object) -> Expression:
    """Parse text, or take a number as it is. InputError says why it cannot be read."""
    if isinstance(typed, numbers.Rational):
        number = _checked(Fraction(int(typed.numerator), int(typed.denominator)))
        # Decimal is used because `str` refuses an int of thousands of digits.
        top = Operation("number", str(Decimal(number.numerator)))
        if number.denominator == 1:
            return Expression((top,))
        bottom = Operation("number", str(Decimal(number.denominator)))
        return Expression((top, bottom, Operation("divide")))
    is_finite = isinstance(typed, numbers.Real) and math.isfinite(typed)
    is_from_sympy = hasattr(typed, "free_symbols")
    if is_finite or is_from_sympy or isinstance(typed, str | Decimal):
        return _parse(str(typed))
    raise InputError(f"{reprlib.repr(typed)} is not a number")


@lru_cache(maxsize=8192)
def _parse(typed: str) -> Expression:
    if len(typed) <= MAX_DIGITS and (plain := _plain_number(typed)):
        return plain
    # Normalising can turn one character into as many as eighteen.
    if len(typed) > MAX_LENGTH or len(unicodedata.normalize("NFKC", typed)) > MAX_LENGTH:
        raise InputError(f"it is longer than {MAX_LENGTH:,} characters")
    text = standard_spelling(typed)
    if plain := _plain_number(text):
        return plain
    refuse_unclear(text)
    from lark import UnexpectedInput, UnexpectedToken

    try:
        return Expression(_parser().parse(text))
    except UnexpectedInput as error:
        if isinstance(error, UnexpectedToken) and error.token.type == "$END":
            raise InputError("it stops too soon: a bracket or a number is missing") from None
        rest = text[error.pos_in_stream :]
        raise InputError(f"it makes no sense from “{rest[:12]}” on") from None


def _plain_number(text: str) -> Expression | None:
    """Read a decimal, a fraction or a percentage without the parser, which is slow to load."""
    found = _PLAIN.fullmatch(text.strip())
    if not found:
        return None
    sign, top, bottom, percent = found.groups()
    operations = [Operation("percent" if percent else "number", top)]
    if bottom:
        operations += [Operation("number", bottom), Operation("divide")]
    if sign == "-":
        operations.append(Operation("negate"))
    return Expression(tuple(operations))


@cache
def _parser() -> Any:
    """A parser whose `parse` gives the operations in postfix order, and not a tree."""
    from lark import Lark, Transformer

    class Postfix(Transformer[Any, Any]):
        def __default__(self, name: str, children: list[Any], meta: Any) -> tuple[Operation, ...]:
            # A child is either a piece of the text, or the operations of one operand.
            text = ""
            operations: list[Operation] = []
            for child in children:
                if isinstance(child, str):
                    text += str(child)
                else:
                    operations += child
            return (*operations, Operation(str(name), text))

    return Lark(_GRAMMAR, parser="lalr", transformer=Postfix())


def _bits(number: Fraction) -> int:
    return max(number.numerator.bit_length(), number.denominator.bit_length())


def _checked(number: Fraction) -> Fraction:
    if _bits(number) > MAX_BITS:
        raise InputError(_TOO_LARGE)
    return number


def operate(name: str, text: str, *operands: Fraction) -> Fraction:
    """The result of one operation of an expression, other than looking up a letter."""
    if name == "number":
        return _number(text)
    if name == "percent":
        return _number(text) / 100
    if name == "negate":
        return -operands[0]
    if name == "call":
        return _call(text, operands[0])
    x, y = operands
    if name == "add":
        return x + y
    if name == "subtract":
        return x - y
    if name == "multiply":
        return x * y
    if (name == "divide" and y == 0) or (name == "power" and x == 0 and y < 0):
        raise InputError("it divides by zero")
    return x / y if name == "divide" else _power(x, y)


def _number(text: str) -> Fraction:
    """The value of a decimal, whose power of ten may have at most four digits."""
    exponent = text.lower().partition("e")[2]
    if len(exponent.lstrip("+-0")) > 4:
        raise InputError(_TOO_LARGE)
    return Fraction(Decimal(text))


def _power(x: Fraction, y: Fraction) -> Fraction:
    """The power x^y: exact if y is whole and the result is small enough, or else exp(y ln x)."""
    if x == 0 or (y.denominator == 1 and _bits(x) * abs(y) <= MAX_BITS):
        return x**y.numerator
    if x < 0 and y.denominator % 2 == 0:
        raise InputError("a negative number has no such root")
    exponent = _WORKING.multiply(_WORKING.ln(_decimal(abs(x))), _decimal(y))
    if abs(exponent) > _MAX_EXPONENT:
        raise InputError("the power is huge")
    size = Fraction(_KEPT.exp(exponent))
    return -size if x < 0 and y.numerator % 2 == 1 else size


def _call(function: str, x: Fraction) -> Fraction:
    """The value of one of the functions, such as ln or sqrt, at x."""
    if function in ("sqrt", "cbrt"):
        return _power(x, Fraction(1, 2 if function == "sqrt" else 3))
    if function == "exp":
        if abs(x) > _MAX_EXPONENT:
            raise InputError(_TOO_LARGE)
        return Fraction(_KEPT.exp(_decimal(x)))
    if x <= 0:
        raise InputError("only a positive number has a logarithm")
    ln_of_base = 1 if function == "ln" else _WORKING.ln(int(function.removeprefix("log")))
    return Fraction(_KEPT.divide(_WORKING.ln(_decimal(x)), ln_of_base))


def _decimal(x: Fraction) -> Decimal:
    return _WORKING.divide(x.numerator, x.denominator)


class _Written(NamedTuple):
    """A part of an expression as text."""

    text: str
    binding: int  # how tightly it holds together: from 1 for a sum, to 5 for a single number

    def bracketed_below(self, needed: int) -> str:
        """The text, in brackets if it binds less tightly than is needed."""
        return self.text if self.binding >= needed else f"({self.text})"


class _Infix(NamedTuple):
    """How an operation on two operands is written."""

    sign: str
    binding: int
    left: int  # how tightly the left operand must bind to go without brackets
    right: int


_INFIX = {
    "add": _Infix(" + ", binding=1, left=1, right=2),
    "subtract": _Infix(" − ", binding=1, left=1, right=2),
    "multiply": _Infix(" · ", binding=3, left=3, right=3),
    "divide": _Infix("/", binding=2, left=4, right=4),
    "power": _Infix("^", binding=4, left=5, right=5),
}


def _written(name: str, text: str, *operands: _Written) -> _Written:
    """Write one operation, given its operands as they are already written."""
    if name in _INFIX:
        infix = _INFIX[name]
        left = operands[0].bracketed_below(infix.left)
        right = operands[1].bracketed_below(infix.right)
        return _Written(left + infix.sign + right, infix.binding)
    if name == "negate":
        return _Written("−" + operands[0].bracketed_below(2), binding=1)
    if name == "call":
        return _Written(f"{text}({operands[0].text})", binding=5)
    if name == "percent":
        text += "%"
    return _Written(text, binding=1 if text.startswith("-") else 5)
