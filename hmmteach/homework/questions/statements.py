"""Questions that need no trellis: formulae, choices, claims, and explanations in words."""

import itertools
import math
import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache
from string import ascii_uppercase
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from hmmteach.core import HMM
from hmmteach.errors import InputError
from hmmteach.homework.checking.credit import (
    forced_zeros,
    share_earned,
    with_blanks_read,
    without_free_zeros,
)
from hmmteach.homework.checking.decimals import as_decimal
from hmmteach.homework.checking.formulas import Key, formula_entry, sample_points
from hmmteach.homework.checking.tolerance import Accepted, rule
from hmmteach.homework.checking.verdict import (
    Cell,
    Entries,
    Place,
    Rows,
    Verdict,
    choice_entry,
    is_blank,
    values_in,
)
from hmmteach.homework.checking.working import Own, as_probability
from hmmteach.homework.questions.question import Approximate, Case, Question, asks_named_in
from hmmteach.homework.questions.sheet import Form
from hmmteach.inputs.expressions import FUNCTIONS, Expression, read
from hmmteach.inputs.files import naming
from hmmteach.notation import Notation, get_notation, using
from hmmteach.notation.numerals import figures

COUNT_RULE = "The exact number is accepted, or that number rounded to three figures or more."

_OVER_ONE = "This follows from your other answers. But if it is a probability, it cannot be over 1."


class AlgebraQuestion(Approximate, frozen=True, kw_only=True):
    """A grid of formulae. A letter that is one of the problem's parameters stands for its value."""

    def keys(self, case: Case) -> list[list[Key]]:
        raise NotImplementedError

    def keyed(self, case: Case) -> dict[Place, Key]:
        """The key of each box, with the precision that is asked of it."""
        precision, keys = self.precision(case), {}
        for r, row in enumerate(self.keys(case)):
            for c, key in enumerate(row):
                # The tolerance of a whole set is not meant for its counts.
                is_exact = self.tolerance is None and not key.letters and key.is_count
                keys[r, c] = key if is_exact else replace(key, precision=precision)
        return keys

    def instruction(self, case: Case) -> str:
        numbers = [key for key in self.keyed(case).values() if not key.letters and not key.is_count]
        precision = self.precision(case)
        if any(key.is_large_sum for key in numbers):
            return "Round only at the end, and give the answer to two decimal places."
        if any(key.is_sensitive for key in numbers):
            return "Round only at the end, because rounding on the way changes this answer a lot."
        if any(key.is_log for key in numbers):
            return replace(precision, base="e").instruction()
        return precision.instruction() if numbers else ""

    def entries(self, case: Case, rows: Rows) -> Entries:
        choices, entries = self.form(case).choices, {}
        for (r, c), key in self.keyed(case).items():
            allowed = list(choices)
            # The model's entries may be left as letters, unless reading one off is the question.
            if len(key.expression.operations) > 1:
                allowed += key.known.keys() & case.entries.keys() - {*case.parameters}
            entries[r, c] = formula_entry(rows[r][c], allowed)
            if entries[r, c].value is None:  # its complaint names only the letters on the sheet
                entries[r, c] = formula_entry(rows[r][c], choices)
        return entries

    def check(self, case: Case, rows: Rows) -> Verdict:
        form, entries = self.form(case), self.entries(case.unaided, rows)
        keys, zeros = self.keyed(case.unaided), dict[Place, Decimal]()
        truth: dict[Place, Decimal] = {}
        if not any(key.letters for key in keys.values()):
            truth = {place: as_decimal(key.value) for place, key in keys.items()}
        if len(form.rows) > 1:
            zeros = forced_zeros(truth, in_logs=False)
        entries = with_blanks_read(entries, dict.fromkeys(zeros, read(0)))
        typed = values_in(entries)
        right = carried = _accepted(keys, typed)
        for theirs in case.carried_cases() if len(right) < len(typed) else ():
            with suppress(ArithmeticError, InputError):
                carried = max(carried, right | _accepted(self.keyed(theirs), typed), key=len)
        over_one = {
            p for p in carried - right if 0 < truth.get(p, 0) < 1 and _is_over_one(typed[p])
        }
        carried = carried - over_one
        cells = {p: entry.judged(p in right, p in carried) for p, entry in entries.items()}
        credit = share_earned(cells, zeros)
        if credit < 1 and len(cells) > 1 and len({cell.typed for cell in cells.values()}) == 1:
            credit = 0  # the same in every box is no work
        suspects = []
        if any(_is_in_another_base(keys[p], typed[p]) for p in typed.keys() - carried):
            suspects.append("wrong-base")
        accepted = self.accepted(case.unaided)
        sentence = accepted.rule if accepted else ""
        verdict = Verdict(cells, credit, form.rows, form.columns, tuple(suspects), rule=sentence)
        if over_one:
            return verdict.unjudged(_OVER_ONE)
        return without_free_zeros(verdict, truth, zeros) if truth else verdict

    def check_posable(self, case: Case) -> None:
        super().check_posable(case)
        for key in itertools.chain(*self.keys(case)):
            with naming("the answer cannot be worked out"):
                next(sample_points(key.expression, key.known))

    def answer(self, case: Case) -> list[list[str]]:
        def shown(key: Key) -> str:
            if key.letters or key.expression.letters & {*self.form(case).choices}:
                return str(key.with_numbers())
            is_whole = key.value.denominator == 1 and abs(key.value) < 10**30
            return str(key.value) if is_whole else figures(key.value, 6)

        return [list(map(shown, row)) for row in self.keys(case)]

    def accepted(self, case: Case) -> Accepted | None:
        numbers = {place: key for place, key in self.keyed(case).items() if not key.letters}
        if not numbers:
            return None
        widest = max(key.tolerance for key in numbers.values())
        is_stretched = any(
            k.interval != k.tolerance.around(k.interval.true) for k in numbers.values()
        )
        intervals = {place: key.interval for place, key in numbers.items() if not key.is_count}
        if not intervals:
            return Accepted(COUNT_RULE)
        return Accepted(rule([widest], is_stretched), intervals)

    def blind_spots(self, case: Case) -> Iterator[str]:
        if self.precision(case).stated is None:
            return
        numbers = [key for key in self.keyed(case).values() if not key.letters and key.value]
        if numbers and all(key.accepts(read(0)) for key in numbers):
            yield "zero"


def _accepted(keys: Mapping[Place, Key], typed: Mapping[Place, Expression]) -> set[Place]:
    found = set()
    for place, expression in typed.items():
        with suppress(InputError):  # what was typed may have no value where the key has one
            if keys[place].accepts(expression):
                found.add(place)
    return found


def _is_over_one(typed: Expression) -> bool:
    return not typed.letters and typed.value() > 1


def _is_in_another_base(key: Key, typed: Expression) -> bool:
    return any(_accepted({(0, 0): other}, {(0, 0): typed}) for other in key.in_other_bases())


class FormulaQuestion(AlgebraQuestion, frozen=True, kw_only=True):
    """`equals` is one formula, a row or a table of them, or one for every row i and column j."""

    equals: str | float | tuple[Any, ...]
    letters: tuple[str, ...] = ()  # more that the student may use, so as not to give a hint
    rows: Literal["states", "symbols"] | tuple[str, ...] = ("",)
    columns: Literal["states", "symbols"] | tuple[str, ...] = ("",)

    def follows_from(self, other: Question, is_earlier: bool) -> bool:
        return other.ask in asks_named_in(str(self.equals))

    def axes(self, case: Case) -> list[tuple[str, ...]]:
        return [getattr(case, x) if isinstance(x, str) else x for x in (self.rows, self.columns)]

    def own_letters(self) -> set[str]:
        return {letter for name in self.letters for letter in read(name).letters}

    def texts(self, case: Case) -> list[list[str]]:
        R, C = map(len, self.axes(case))
        if not isinstance(self.equals, tuple):
            return [[str(self.equals)] * C] * R
        is_flat = not any(isinstance(row, list | tuple) for row in self.equals)
        table = [self.equals] if is_flat and R == 1 else self.equals
        rows = [row if isinstance(row, list | tuple) else [row] for row in table]
        if not R or [len(row) for row in rows] != [C] * R:
            raise InputError(f"equals must be {R} × {C}, to go with its rows and columns.")
        return [list(map(str, row)) for row in rows]

    def keys(self, case: Case) -> list[list[Key]]:
        (rows, columns), texts, letters = self.axes(case), self.texts(case), self.own_letters()
        with naming("equals cannot be read"):
            return [
                [case.key(texts[r][c], letters, i=i or j, j=j or i) for c, j in enumerate(columns)]
                for r, i in enumerate(rows)
            ]

    def form(self, case: Case) -> Form:
        if not self.text:
            raise InputError("a formula needs a text, which asks for it.")
        keys = itertools.chain(*self.keys(case))
        letters = tuple(sorted(self.own_letters().union(*(key.letters for key in keys))))
        rows, columns = self.axes(case)
        return Form("", "", rows, columns, False, "formula" if letters else "number", letters)

    def check_solvable(self, case: Case) -> None:
        super().check_solvable(case)
        named, valued = _letters_in(case.told)
        texts, keys = itertools.chain(*self.texts(case)), itertools.chain(*self.keys(case))
        for text, key in zip(texts, keys, strict=True):
            hidden = key.expression.letters & {*case.parameters} - valued
            unknown = (key.letters - named - self.own_letters()) | hidden
            for word in re.findall(r"([A-Za-z]{3,})\d*\s*\(", text):
                is_function = hasattr(math, word) or word in ("min", "max", "abs", "sum")
                is_known = word.endswith((*FUNCTIONS, "log"))
                if not is_known and (is_function or unknown & {*word}):
                    raise InputError(f"equals uses {word}, and may use {', '.join(FUNCTIONS)}.")
            for letter in sorted(unknown):
                way = f"Show its value in a text, as {{{{{letter}}}}}"
                if letter not in hidden:
                    way = "Name it in a text or in letters, or make it a parameter"
                raise InputError(f"equals holds {letter}, which the student is never given. {way}.")


def _letters_in(told: str) -> tuple[set[str], set[str]]:
    """The letters that a text names, and those whose values it shows, in {{…}}."""

    def greek(command: re.Match[str]) -> str:
        name = command[1].upper().removeprefix("VAR").replace("LAMBDA", "LAMDA")
        with suppress(KeyError):
            size = "SMALL" if command[1].islower() else "CAPITAL"
            return " " + unicodedata.lookup(f"GREEK {size} LETTER {name}")
        return " "

    letter, shown = r"[^\W\d_]\d*", r"\{\{([^{}]+)\}\}"
    valued = set(re.findall(letter, " ".join(re.findall(shown, told)).replace("_", "")))
    text = re.sub(r"\\([A-Za-z]+)", greek, re.sub(shown, " ", told))
    text = re.sub(r"[_{}]|(?<=\d),(?=\d\})", "", unicodedata.normalize("NFKC", text))
    maths = " ".join(re.findall(r"\$+[^$]+\$|`[^`]+`", text))
    return {*re.findall(letter, maths), *re.findall(rf"(?<![^\W\d]){letter}\b", text)}, valued


class ChoiceQuestion(Question, frozen=True, kw_only=True):
    """Multiple choice. The `right` option is named, or is the one whose formula is `largest`."""

    options: Annotated[tuple[str, ...], msgspec.Meta(min_length=2, max_length=26)]
    right: str | tuple[str, ...] | None = None  # a list asks for every option that is true
    largest: tuple[str | float, ...] = ()
    why: tuple[str, ...] = ()  # what is said to a student who is wrong about each option

    def follows_from(self, other: Question, is_earlier: bool) -> bool:
        return other.ask in asks_named_in(str(self.largest))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(ascii_uppercase[: len(self.options)])

    def form(self, case: Case) -> Form:
        if not self.text:
            raise InputError("a choice needs a text, which asks for it.")
        options = dict(zip(self.names, map(case.fill, self.options), strict=True))
        if isinstance(self.right, tuple):
            return Form(rows=self.names, takes="choice", choices=("true", "false"), options=options)
        return Form(takes="choice", choices=self.names, options=options)

    def winners(self, case: Case) -> list[int]:
        if (self.right is None) != bool(self.largest):
            raise InputError("a choice needs right or largest, but not both.")
        for name, items in (("largest", self.largest), ("why", self.why)):
            if items and len(items) != len(self.options):
                raise InputError(f"{name} needs one entry for each option.")
        if self.right is None:
            with naming("largest cannot be read"):
                intervals = [case.key(str(text)).interval for text in self.largest]
            # The largest comes first, and then any that rounding could put level with it.
            order = sorted(range(len(intervals)), key=lambda k: -intervals[k].true)
            best = intervals[order[0]]
            return [k for k in order if intervals[k].true >= (best.low + best.true) / 2]
        found: list[int] = []
        for name in [self.right] if isinstance(self.right, str) else self.right:
            by_letter, by_text = (choice_entry(name, x).value for x in (self.names, self.options))
            if len(meant := {by_letter, by_text} - {None}) != 1:
                raise InputError(f"right is {name!r}, which must name one option, by its letter.")
            found += meant
        return found

    def check(self, case: Case, rows: Rows) -> Verdict:
        form, winners = self.form(case.unaided), self.winners(case.unaided)
        by_their_numbers = []
        for theirs in case.carried_cases():
            with suppress(ArithmeticError, InputError):
                by_their_numbers += self.winners(theirs)
        cells, wrong = {}, []
        for r, row in enumerate(rows):
            entry = choice_entry(row[0], form.choices)
            right = entry.value == (r not in winners) if len(rows) > 1 else entry.value in winners
            cells[r, 0] = entry.judged(right, entry.value in by_their_numbers)
            wrong += [r if len(rows) > 1 else entry.value] * (cells[r, 0].outcome == "wrong")
        remarks = tuple(case.fill(self.why[k]) for k in wrong if self.why and self.why[k])
        # Guessing gets half of a list right, so a wrong box cancels a right one.
        credit = max(share_earned(cells) - len(wrong) / len(cells), 0)
        return Verdict(cells, credit, form.rows, remarks=remarks)

    def answer(self, case: Case) -> list[list[str]]:
        winners = self.winners(case)
        if isinstance(self.right, tuple):
            return [["true" if k in winners else "false"] for k in range(len(self.options))]
        return [[self.names[winners[0]]]]

    def check_solvable(self, case: Case) -> None:
        super().check_solvable(case)
        for text in self.why:
            case.fill(text)


class WrittenQuestion(Question, frozen=True, kw_only=True):
    """An explanation, which a person marks. Its `solution` is the model answer."""

    def form(self, case: Case) -> Form:
        if not self.text:
            raise InputError("a written answer needs a text, which asks for it.")
        return Form(takes="text")

    def check(self, case: Case, rows: Rows) -> Verdict:
        if is_blank(text := rows[0][0]):
            return Verdict({(0, 0): Cell("", "", "blank")}, 0)
        return Verdict({(0, 0): Cell(str(text), "", "unjudged")}, 0, needs_person=True)

    def answer(self, case: Case) -> list[list[str]]:
        return [["(A person marks this.)"]]


@cache
def _decided(claim: str, where: str, notation: Notation) -> Any:
    from hmmteach.symbolic import verify

    with using(notation):
        verdict = verify(claim, where=where or None)
    if verdict.holds is None:
        raise InputError("the claim can be neither proved nor refuted, so it cannot be marked.")
    return verdict


class ClaimQuestion(Question, frozen=True, kw_only=True):
    claim: str
    where: str = ""
    idea = (
        "Draw the chain of $X$s, with each $Y$ hanging from its own $X$. Evidence flows along "
        "every route that does not pass through a variable that is given."
    )

    def verdict(self) -> Any:
        return _decided(self.claim, self.where, get_notation())

    def form(self, case: Case) -> Form:
        prompt, claim = "Is this true of every HMM?", (self.claim, self.where)
        return Form(prompt, takes="choice", choices=("true", "false"), claim=claim)

    def check_posable(self, case: Case) -> None:
        from hmmteach.symbolic.verdicts import read as read_claim

        read_claim(self.claim, self.where or None)

    def check(self, case: Case, rows: Rows) -> Verdict:
        entry = choice_entry(rows[0][0], ("true", "false"))
        cell = entry.judged(entry.value is not None and (entry.value == 0) == self.verdict().holds)
        return Verdict({(0, 0): cell}, float(cell.earns))

    def answer(self, case: Case) -> list[list[str]]:
        return [["true" if self.verdict().holds else "false"]]


# The lecture's exercise. Its answers are derived from the noise rule, never stored.


def channel_model(values: Mapping[str, Fraction]) -> HMM:
    names = ("p", "q", "a", "p0", "p1")
    if missing := [name for name in names if name not in values]:
        raise InputError(f"the binary channel needs the parameters {', '.join(missing)}.")
    return _channel_model(tuple((name, values[name]) for name in names))


@lru_cache(maxsize=4096)
def _channel_model(values: tuple[tuple[str, Fraction], ...]) -> HMM:
    from hmmteach.symbolic import channel

    return channel.model(**dict(values))


@cache
def _derived(formula: str, *arguments: int) -> list[list[Expression]]:
    """Asked of sympy once, and then held as if it had been typed."""
    from hmmteach.symbolic import channel

    result = getattr(channel, formula)(*arguments)
    return [list(map(read, row)) for row in (result.tolist() if result.is_Matrix else [[result]])]


def _channel_keys(case: Case, formula: str, *arguments: int) -> list[list[Key]]:
    return [[Key(x, case.parameters) for x in row] for row in _derived(formula, *arguments)]


class ChannelEmissionQuestion(AlgebraQuestion, frozen=True, kw_only=True):
    rests_on_model = False
    idea = "For each value of $X$, list the values of the noise $V$ that make $Y = 1$."
    rule = r"b_j(1) = P(j + V \geq 1), \qquad b_j(0) = 1 - b_j(1)"

    def keys(self, case: Case) -> list[list[Key]]:
        return _channel_keys(case, "emission_matrix")

    def own(self, case: Case, rows: Rows) -> Own:
        if case.working is None or np.shape(case.tables["emission"]) != (2, 2):
            return {}
        table = np.full((2, 2), None, object)
        for place, expression in values_in(self.entries(case, rows)).items():
            with suppress(InputError):
                table[place] = as_probability(as_decimal(expression.value(case.parameters)), None)
        return {("model", "emission"): table}

    def form(self, case: Case) -> Form:
        prompt, text = "Give the channel's emission matrix $B$.", get_notation().text
        rows, columns = (tuple(f"{text(x)} = {bit}" for bit in (0, 1)) for x in "XY")
        return Form(prompt, "B", rows, columns, takes="formula", choices=("p0", "p1"))


class ChannelPredictionQuestion(AlgebraQuestion, frozen=True, kw_only=True):
    rests_on_model = False
    idea = "The chain is in 1 next if it is in 0 and moves, or is in 1 and stays."
    rule = r"\hat\pi_1(n+1|n) = \hat\pi_0(n|n)\, a_{01} + \hat\pi_1(n|n)\, a_{11}"

    def keys(self, case: Case) -> list[list[Key]]:
        return _channel_keys(case, "prediction")

    def form(self, case: Case) -> Form:
        name = r"\hat\pi_1(n+1|n)"
        prompt = rf"Write $f$ for the filter $\hat\pi_1(n|n)$. What is the prediction ${name}$?"
        return Form(prompt, name, takes="formula", choices=("p", "q", "f"))


class ChannelFilterQuestion(AlgebraQuestion, frozen=True, kw_only=True):
    y: Literal[0, 1] = 1
    rests_on_model = False
    idea = "Use Bayes' rule. The prediction is the prior, and $B$ gives the likelihood of the bit."
    rule = r"\hat\pi_1(n|n) = \frac{r\, b_1(y)}{(1 - r)\, b_0(y) + r\, b_1(y)}"

    def keys(self, case: Case) -> list[list[Key]]:
        return _channel_keys(case, "filter_update", self.y)

    def form(self, case: Case) -> Form:
        name = r"\hat\pi_1(n|n)"
        prompt = (
            rf"Write $r$ for the prediction $\hat\pi_1(n|n-1)$. Then $Y_n = {self.y}$ arrives. "
            f"What is the filter ${name}$?"
        )
        return Form(prompt, name, takes="formula", choices=("p0", "p1", "r"))
