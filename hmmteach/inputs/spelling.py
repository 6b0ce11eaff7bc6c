"""The many ways in which people type arithmetic, brought to the one that the grammar reads."""

import re
import unicodedata
from typing import Any

from hmmteach.errors import InputError

FUNCTIONS = ("ln", "log2", "log10", "exp", "sqrt", "cbrt")
UNCLEAR_COMMA = "the comma could mark decimals or thousands"  # why "1,200" is refused

_SIGNS = str.maketrans("−–—·⋅∙×∗÷⁄∕[]{}", "---*****///()()") | {ord("√"): "sqrt", ord("∛"): "cbrt"}
# Each is a pattern and its replacement. In a pattern, [^\W\d_] is a letter of any alphabet.
_REWRITES: list[tuple[str, Any]] = [
    (r"^\s*(?:[^\W\d_]\w*\*?\s*(?:\([^()]*\)\s*)?)?[=≈~]", ""),  # L = 0.06 → 0.06
    (r"[\u200b\ufeff]|(?<=\d)\.{3}\s*$", ""),  # invisible characters, and 0.33... → 0.33
    (r"(?i)(?:ln|log\d*|exp|sqrt)(?=\s*\(| \d)", lambda name: name[0].lower()),  # LN(2) → ln(2)
    (r"^(\s*-?[\d.,]+)\s*[eE]\s*(?=-\d+\s*$)", r"\1e"),  # 1.5 e-4 → 1.5e-4
    (r"\*\*", "^"),  # 2**3 → 2^3
    (r"(?<=\d)\s*[xX]\s*(?=10\s*\^)", "*"),  # 3 x 10^2 → 3*10^2
    (r"(?<=[^\W\d_])_(?:\((\d+)\)|(\d+))", r"\1\2"),  # log_2 → log2
    (r"pi", "π"),
    (r"(?<![^\W\d])([^\W\d_xX]\d*)\s+(?=\d)", r"\1*"),  # k 4^m → k*4^m
    (r"log_?e", "ln"),
]
_UNCLEAR = {
    r"log(?!(2|10)(?![\d.]))": "a logarithm needs its base: type ln, log2 or log10",
    r"[=≈]": "type the answer or its arithmetic, but not both",
    # Pasting turns 1.5×10⁻⁴ into 1.5×10-4, and nobody means that as a subtraction.
    r"^\s*-?[\d.]+\s*\*\s*10-\d+\s*$": "a power of ten needs its ^, as in 1.5×10^-4",
    r"^\s*\d+\.\(\d+\)\s*$": "type a recurring decimal as a fraction",
}
# 1,234,567 and 1,234.5 and 1 234 surely have marks for thousands, but 1,234 may be a decimal.
_THOUSANDS = re.compile(
    r"(?<![\w.,])[1-9]\d{0,2}(?:(?:,\d{3}){2,}|,\d{3}(?=\.\d)|(?: \d{3})+)(?![\d,])"
)
_ONE_COMMA = re.compile(r"(?<![\w.,])[1-9]\d{0,2},\d{3}(?!\d|[eE]|\s*\*\s*10\s*\^)")
_X_FOR_TIMES = re.compile(r"(?<=[\d)%])\s*[xX]\s*(?=[\d.(]|ln|log|exp|sqrt|e\^)")
_FUNCTION_OR_CONSTANT = re.compile("|".join([*FUNCTIONS, "[eEπ]"]))


def standard_spelling(typed: str) -> str:
    """The same arithmetic with one spelling for each sign: "0,5 × 10²" gives "0.5 * 10^(2)"."""
    # Raised digits and fractions such as ½ go first, because NFKC would turn 10² into 102.
    text = re.sub("[⁺⁻⁰¹²³⁴-⁹]+", r"^(\g<0>)", typed)
    text = re.sub(r"(?<![\w.,])0·(?=\d+(?![\d.,]))", "0.", text)  # a raised decimal point
    text = re.sub("[¼-¾⅐-⅞]", r" \g<0>", text)
    text = unicodedata.normalize("NFKC", text).translate(_SIGNS)
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    text = _without_thousands_marks(text)
    return _with_x_as_times(text).replace(",", ".")


def refuse_unclear(text: str) -> None:
    """Refuse, with advice, arithmetic in the standard spelling that could be misunderstood."""
    for pattern, advice in _UNCLEAR.items():
        if re.search(pattern, text):
            raise InputError(advice)


def _without_thousands_marks(text: str) -> str:
    text = _THOUSANDS.sub(lambda number: re.sub("[, ]", "", number[0]), text)
    if unclear := _ONE_COMMA.search(text):
        as_decimal, as_whole = unclear[0].replace(",", "."), unclear[0].replace(",", "")
        raise InputError(f"{UNCLEAR_COMMA}, so it could be {as_decimal} or {as_whole}")
    return text


def _with_x_as_times(text: str) -> str:
    """Read an x between numbers as a times sign. Among other variables, it is a variable."""
    with_times = _X_FOR_TIMES.sub("*", text)
    has_variables = re.search(r"[^\W\d_]", _FUNCTION_OR_CONSTANT.sub("", with_times))
    return text if has_variables else with_times
