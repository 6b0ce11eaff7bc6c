"""A question whose answer is a formula that the problem's author gives."""

import itertools
import math
import re
import unicodedata
from typing import Any, Literal

from hmmteach.errors import InputError
from hmmteach.homework.checking.formulas import Key
from hmmteach.homework.questions.algebra import AlgebraQuestion
from hmmteach.homework.questions.author_formulas import IN_DOUBLE_BRACES, asks_named_in
from hmmteach.homework.questions.case import Case
from hmmteach.homework.questions.question import Question
from hmmteach.homework.questions.sheet import QuestionForm
from hmmteach.inputs.expressions import read
from hmmteach.inputs.files import naming
from hmmteach.inputs.spelling import FUNCTIONS

_LETTER = r"[^\W\d_]\d*"  # in any alphabet, and perhaps numbered, as in p0


class FormulaQuestion(AlgebraQuestion, frozen=True, kw_only=True):
    """`equals` is one formula, a row or a table of them, or one for every row i and column j."""

    equals: str | float | tuple[Any, ...]
    letters: tuple[str, ...] = ()  # more that the student may use, so as not to give a hint
    rows: Literal["states", "symbols"] | tuple[str, ...] = ("",)
    columns: Literal["states", "symbols"] | tuple[str, ...] = ("",)

    def follows_from(self, other: Question, is_earlier: bool) -> bool:
        return other.part_of in asks_named_in(str(self.equals))

    def extra_letters(self) -> set[str]:
        """The key `letters`, spelt as a formula has them."""
        return {letter for name in self.letters for letter in read(name).letters}

    def formula_texts(self, case: Case) -> list[list[str]]:
        """The key `equals`, as a table with a text for each box."""
        height = len(_labels(self.rows, case))
        width = len(_labels(self.columns, case))
        if not isinstance(self.equals, tuple):
            return [[str(self.equals)] * width for _ in range(height)]

        is_flat = not any(isinstance(item, list | tuple) for item in self.equals)
        if is_flat and height == 1:
            table = [list(self.equals)]
        else:  # an item that is not a list is a row of one box
            table = [
                list(item) if isinstance(item, list | tuple) else [item] for item in self.equals
            ]
        if height == 0 or len(table) != height or any(len(row) != width for row in table):
            raise InputError(f"equals must be {height} × {width}, to go with its rows and columns.")
        return [list(map(str, row)) for row in table]

    def keys(self, case: Case) -> list[list[Key]]:
        rows, columns = _labels(self.rows, case), _labels(self.columns, case)
        texts = self.formula_texts(case)
        letters = self.extra_letters()
        keys = []
        with naming("equals cannot be read"):
            for i, row_texts in zip(rows, texts, strict=True):
                # In a single row or column, i and j both stand for the one label that there is.
                boxes = zip(columns, row_texts, strict=True)
                keys.append([case.key(text, letters, i=i or j, j=j or i) for j, text in boxes])
        return keys

    def form(self, case: Case) -> QuestionForm:
        if not self.text:
            raise InputError("a formula needs a text, which asks for it.")
        keys = itertools.chain(*self.keys(case))
        letters = self.extra_letters().union(*(key.letters for key in keys))
        return QuestionForm(
            rows=_labels(self.rows, case),
            columns=_labels(self.columns, case),
            takes="formula" if letters else "number",
            choices=tuple(sorted(letters)),
        )

    def check_solvable(self, case: Case) -> None:
        """Also refuse a formula that uses a letter or a function which the student is not given."""
        super().check_solvable(case)
        named = _letters_named_in(case.told) | self.extra_letters()
        with_value_shown = _letters_with_values_in(case.told)
        texts = itertools.chain(*self.formula_texts(case))
        for text, key in zip(texts, itertools.chain(*self.keys(case)), strict=True):
            hidden_parameters = (key.expression.letters & set(case.parameters)) - with_value_shown
            unknown = (key.letters - named) | hidden_parameters
            _check_functions(text, unknown)
            if unknown:
                letter = min(unknown)
                raise _never_given(letter, is_parameter=letter in hidden_parameters)


def _never_given(letter: str, is_parameter: bool) -> InputError:
    """The error for a letter in `equals` that the student is told nothing about."""
    if is_parameter:
        advice = "Show its value in a text, as {{" + letter + "}}"
    else:
        advice = "Name it in a text or in letters, or make it a parameter"
    return InputError(f"equals holds {letter}, which the student is never given. {advice}.")


def _labels(axis: str | tuple[str, ...], case: Case) -> tuple[str, ...]:
    """The labels that the key `rows` or `columns` stands for."""
    if isinstance(axis, tuple):
        return axis
    return case.states if axis == "states" else case.symbols


def _check_functions(formula: str, unknown_letters: set[str]) -> None:
    """Refuse a function that formulas do not have: sin(x) would be read as s · i · n · x."""
    for word in re.findall(r"([A-Za-z]{3,})\d*\s*\(", formula):
        if word.endswith((*FUNCTIONS, "log")):
            continue
        is_well_known_function = hasattr(math, word) or word in ("min", "max", "abs", "sum")
        if is_well_known_function or unknown_letters & set(word):
            raise InputError(f"equals uses {word}, and may use {', '.join(FUNCTIONS)}.")


def _letters_with_values_in(text: str) -> set[str]:
    """The letters whose values a text shows, in {{…}}."""
    filled_in = " ".join(IN_DOUBLE_BRACES.findall(text))
    return set(re.findall(_LETTER, filled_in.replace("_", "")))


def _letters_named_in(text: str) -> set[str]:
    """The letters that a text names: all those in its formulas, and any that stand alone."""
    text = IN_DOUBLE_BRACES.sub(" ", text)
    text = re.sub(r"\\([A-Za-z]+)", lambda command: " " + _greek_letter(command[1]), text)
    # p₀, p_0 and p_{0} all become p0, and a_{1,2} becomes a12.
    text = re.sub(r"[_{}]|(?<=\d),(?=\d\})", "", unicodedata.normalize("NFKC", text))
    formulas = " ".join(re.findall(r"\$+[^$]+\$|`[^`]+`", text))  # in dollars, or in backticks
    standing_alone = re.findall(rf"(?<![^\W\d]){_LETTER}\b", text)
    return {*re.findall(_LETTER, formulas), *standing_alone}


def _greek_letter(command: str) -> str:
    """The letter that a LaTeX command such as "alpha" writes. Empty for any other command."""
    name = command.upper().removeprefix("VAR").replace("LAMBDA", "LAMDA")  # as Unicode spells it
    size = "SMALL" if command.islower() else "CAPITAL"
    try:
        return unicodedata.lookup(f"GREEK {size} LETTER {name}")
    except KeyError:
        return ""
