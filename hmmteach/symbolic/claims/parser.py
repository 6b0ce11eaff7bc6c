"""From typed text to a tree, by the grammar. Nothing that is typed is ever run."""

import itertools
import re
from dataclasses import replace
from fractions import Fraction
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, v_args
from lark.exceptions import VisitError

from hmmteach.errors import InputError
from hmmteach.notation import Notation, get_notation
from hmmteach.symbolic.claims import shorthand, terms
from hmmteach.symbolic.claims.dots import dots_to_runs, is_token
from hmmteach.symbolic.claims.spelling import variable_names
from hmmteach.symbolic.claims.syntax import (
    RELATIONS,
    Claim,
    Condition,
    Conditions,
    Expression,
    Index,
    Over,
    Plus,
    Probability,
    Times,
    VariableRun,
    VariableRuns,
    first_index,
    fixed_index,
    last_index,
)
from hmmteach.symbolic.claims.syntax_errors import MeaninglessText, error_at, explain_parse_error
from hmmteach.symbolic.claims.terms import index_number
from hmmteach.symbolic.claims.transitions import with_transition_times

MAX_CHARACTERS = 2_000  # in a line
MAX_FACTORS = 100  # in a line, brackets included

# A Chinese or Japanese keyboard types ，（ and the rest at full width. This table makes them plain.
HALF_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}
_PLAIN_CHARACTERS = str.maketrans("₀₁₂₃₄₅₆₇₈₉ₙₘᵢⱼₖₗₜ₊₋−–", "0123456789nmijklt+---")
_TYPEFACE = r"\\(?:mathbf|mathrm|boldsymbol|bm|operatorname) ?\{(\\?[A-Za-z]+)\}"
# The grammar's rules that count towards MAX_FACTORS.
_FACTOR_RULES = {
    "probability", "symbol", "number", "group", "fraction",
    "sum", "named_sum", "path_sum", "product",
}  # fmt: skip
_RELATION_SPELLINGS = {
    **{relation: relation for relation in RELATIONS},
    **dict.fromkeys(["=<", "≤", "⩽", r"\le", r"\leq"], "<="),
    **dict.fromkeys(["≥", "⩾", r"\ge", r"\geq"], ">="),
    **dict.fromkeys(["≠", r"\ne", r"\neq"], "!="),
}


def parse_line(text: str, before: tuple[Expression, ...] = ()) -> Claim:
    """A line's sides, and any conditions after its `for`. `ranges.completed` adds the unsaid ones.

    `before` is the side that the line carries on from, which may tell the time of an a_ij.
    """
    claim: Claim = _parse(text, "line")
    return replace(claim, sides=with_transition_times(claim.sides, before))


def parse_conditions(text: str | None) -> Conditions:
    """The conditions in a text such as "0 <= n < N". An empty text has none."""
    if not text or not str(text).strip():
        return ()
    try:
        conditions: Conditions = _parse(text, "conditions")
    except InputError as error:
        raise InputError(f"In the range of the indices. {error}") from None
    return conditions


@cache
def _grammar(notation: Notation) -> Lark:
    """A parser for `grammar.lark`, with the three terminals that depend on the notation."""
    any_variable = shorthand.any_of(variable_names(notation))
    text = Path(__file__).with_name("grammar.lark").read_text("utf-8")
    text += f"KIND.1: /{any_variable}/\n"
    text += f"LETTER: /(?!{any_variable})[A-Za-z]/\n"
    text += f"SYMBOL.3: /{shorthand.symbol_pattern(notation)}/\n"
    return Lark(text, parser="lalr", start=["line", "conditions"], propagate_positions=True)


def _parse(text: str, start_rule: str) -> Any:
    """Check and tidy the text, and build what this rule of the grammar stands for."""
    if not isinstance(text, str):
        raise InputError(f"Expected text in quotes, not {type(text).__name__}.")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"This has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}.")
    text = re.sub(_TYPEFACE, r"\1", text.translate(HALF_WIDTH))
    text = " ".join(text.split()).rstrip(".,$ ")
    return _parsed(text, start_rule, get_notation())


# A proof is parsed again after each key press, and most of its lines have not changed.
@lru_cache(maxsize=1024)
def _parsed(text: str, start_rule: str, notation: Notation) -> Any:
    """Run the parser, and turn its errors into messages that point at the place."""
    try:
        tree = _grammar(notation).parse(text.translate(_PLAIN_CHARACTERS), start_rule)
        factors = [node for node in tree.iter_subtrees() if node.data in _FACTOR_RULES]
        if len(factors) > MAX_FACTORS:
            raise InputError(f"This has more than {MAX_FACTORS} factors, which is the limit.")
        return _ClaimBuilder().transform(tree)
    except UnexpectedInput as error:
        raise explain_parse_error(text, error) from None
    except VisitError as error:  # lark wraps whatever a method of the builder raises
        if not isinstance(error.orig_exc, MeaninglessText):
            raise
        subtree: Any = error.obj
        position = error.orig_exc.position or subtree.meta.start_pos
        raise error_at(text, position, str(error.orig_exc)) from None


def _limits_in(parts: tuple[Any, ...]) -> list[Index]:
    """The first and last index of a Σ or Π, without the dots that may stand between them."""
    return [part for part in parts if not is_token(part, "DOTS")]


def _kind_of(name: Token) -> str:
    """Whether a variable that was typed with this letter is an "X" or a "Y"."""
    return variable_names(get_notation())[name]


@v_args(inline=True)
class _ClaimBuilder(Transformer[Token, Any]):
    """Each method builds what the rule of the same name in `grammar.lark` stands for.

    lark calls it with the rule's parts, which are already built. A part left out is None.
    """

    def line(self, sides: tuple[Expression, ...], where: Conditions | None) -> Claim:
        return Claim(sides, where or ())

    def chain(self, *sides: Expression) -> tuple[Expression, ...]:
        return sides

    def independence(
        self, first: VariableRuns, second: VariableRuns, given: VariableRuns | None
    ) -> tuple[Expression, ...]:
        """A ⊥ B | C means P(A, B | C) = P(A | C) P(B | C)."""
        given = given or ()
        product = Times((Probability(first, given), Probability(second, given)))
        return Probability(first + second, given), product

    def expression(self, *parts: Any) -> Expression:
        """The parts are terms, with a + or a - between each two."""
        for sign in parts[1::2]:
            if sign == "-":
                raise MeaninglessText("Move what is subtracted to the other side.", sign.start_pos)
        return Plus(parts[::2])

    def term(self, *parts: Any) -> Expression:
        return terms.build_term(list(parts))

    def group(self, inside: Expression) -> Expression:
        return inside

    def probability(self, event: Probability) -> Probability:
        return event

    def fraction(self, top: Expression, bottom: Expression) -> Over:
        return Over(top, bottom)

    def symbol(self, text: Token) -> Probability:
        return shorthand.read_symbol(text)

    def number(self, digits: Token) -> Fraction:
        if len(digits) > 12 or Fraction(digits) == 0:
            raise MeaninglessText("A number in a claim is above 0, and has at most 12 digits.")
        return Fraction(digits)

    def event(self, of: VariableRuns, given: VariableRuns | None) -> Probability:
        return Probability(of, given or ())

    def bare(self, run: VariableRun) -> VariableRuns:
        """One variable under a Σ, without brackets."""
        return (run,)

    def sum(self, over: VariableRuns) -> terms.BigOperator:
        return terms.sum_over_variables(over)

    def names(self, *letters: Token) -> tuple[Token, ...]:
        return letters

    def named_sum(self, names: tuple[Token, ...], *limits: Any) -> terms.BigOperator:
        return terms.sum_over_values(names, _limits_in(limits))

    def path_sum(self, name: Token, first: Index, *rest: Any) -> terms.BigOperator:
        """A sum over j_0, …, j_N, or over j_n alone."""
        last_name, last = rest[-2:]  # both are None if there are no dots
        if last is not None and last_name != name:
            raise MeaninglessText(
                f"Dots stand between two values of one name, as in {name}_0, …, {name}_N."
            )
        return terms.sum_over_paths(name, first, last or first)

    def product(self, letter: Token, *limits: Any) -> terms.BigOperator:
        return terms.product_over(letter, *_limits_in(limits))

    def variables(self, *parts: VariableRun | Token) -> VariableRuns:
        return dots_to_runs(parts)

    def valued(self, run: VariableRun, name: Token, index: Index | None = None) -> VariableRun:
        """A variable with a value, as in X_n = j, Y_n = o_n or Rabiner's q_t = S_j."""
        if name.type == "NUMBER":
            raise MeaninglessText(
                "A claim speaks of all values at once: write a letter, or no value."
            )
        # In Rabiner's S_j and v_k, the letter below names a state or a symbol, and not a time.
        if index and name in ("S", "s", "v"):
            is_bare_letter = bool(index.letter) and not index.offset
            if is_bare_letter and index != run.first:
                return replace(run, value=index.letter)
        if not run.is_single or index not in (None, run.first):
            raise MeaninglessText(
                "Give a variable a value as in X_n = j or Y_n = o_n, or give it none."
            )
        return replace(run, value=f"{name}_" if index else str(name))

    def variable(self, name: Token, *times: Any) -> VariableRun:
        """X_n, which has one time, or X[m..n], which has two with dots between them."""
        return VariableRun(_kind_of(name), times[0], times[-1])

    def sequence(self, name: Token) -> VariableRun:
        """Y alone means Y[0..N]."""
        return VariableRun(_kind_of(name), first_index(), last_index())

    def history(self, name: Token, last: Index) -> VariableRun:
        """X^(n) means X[0..n]."""
        return VariableRun(_kind_of(name), first_index(), last)

    def index(self, letter: Token, sign: Token | None, digits: Token | None) -> Index:
        return Index(str(letter), index_number(digits, sign) if digits else 0)

    def constant(self, *parts: Token) -> Index:
        """An index that is a number. A sign may come before its digits."""
        value = index_number(digits=parts[-1], sign=parts[0])
        if value < 0:
            raise MeaninglessText(
                f"Time starts at {first_index()}, so an index cannot be negative."
            )
        return fixed_index(value)

    def conditions(self, *groups: Conditions) -> Conditions:
        return tuple(itertools.chain(*groups))

    def equals(self) -> str:
        return "="

    def member(self) -> str:
        """The ∈ in n ∈ 0..N means the same as the = in n = 0..N."""
        return "="

    def comparison(self, *parts: Any) -> Conditions:
        """A chain such as 0 <= n < N. The parts are indices, with a relation between each two."""
        if len(parts) == 1:
            raise MeaninglessText("Compare this with something, as in 0 <= n <= N.")
        neighbours = itertools.pairwise(parts[::2])
        return tuple(
            Condition(left, _RELATION_SPELLINGS[relation], right)
            for (left, right), relation in zip(neighbours, parts[1::2], strict=True)
        )

    def interval(
        self, index: Index, _equals: str, first: Index, _dots: Token, last: Index
    ) -> Conditions:
        """The conditions in n = first, …, last."""
        return Condition(first, "<=", index), Condition(index, "<=", last)
