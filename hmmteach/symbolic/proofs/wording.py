"""Which rules a reason names, and whether it says anything else.

Reading words proves nothing: whatever is found here is then tested against the step. A reason is
understood only if every word of it is a name, or is too plain to make a claim. So "the
observations are a Markov chain" is not understood, although it has a name in it.
"""

import difflib
import re
from typing import NamedTuple

from hmmteach.symbolic.claims.spelling import spelling
from hmmteach.symbolic.proofs.names import (
    ALGEBRA,
    CONDITIONAL_INDEPENDENCE,
    D_SEPARATION,
    DEFINITION,
    LINES_ABOVE,
    MARKOV,
    PROPERTY_I,
    PROPERTY_II,
    PROPERTY_III,
    PROPOSITION_NAMES,
)
from hmmteach.symbolic.proofs.phrases import (
    ANY_MARK,
    DENIED_RULE,
    EITHER_RULE,
    KEYWORDS,
    LIST_OF_NUMBERS,
    PLAIN_WORDS,
    PRESENT_STATE,
    RULE_MARKS,
    RULE_PATTERNS,
    RULE_SENTENCES,
    STATE_WORD,
    SUBSCRIPT,
    SYMBOL_WORD,
)

_ASSUMPTION_NAMES = (PROPERTY_I, PROPERTY_III, MARKOV, CONDITIONAL_INDEPENDENCE)
_COLON = r":(?![^{[]*[]}])"  # but not the one in e_{1:t}


class Citation(NamedTuple):
    """What a reason was understood to say."""

    names: tuple[str, ...]  # the rules that it names: the step must use each
    is_understood: bool  # it names a rule and says nothing else, except in a remark
    remark: str  # what follows a colon, which is not checked


def read_reason(reason: str) -> Citation:
    """What a reason says. What follows a colon is a remark, unless no rule is named before it."""
    before_colon, *after_colon = re.split(_COLON, reason, maxsplit=1)
    marked = _with_rules_marked(before_colon)
    remark = "".join(after_colon).strip()
    if not _cited_names(marked):
        marked = _with_rules_marked(reason)
        remark = ""
    names = _cited_names(marked)
    return Citation(names, bool(names) and _says_nothing_else(marked), remark)


def _with_rules_marked(words: str) -> str:
    """The words tidied, with a mark in place of each rule: "By Bayes at X_n" is "by <M> at _x"."""
    text = re.sub(r"\\text\w*|[$~\\<>]", " ", words).casefold().replace("’", "'")
    text = re.sub(r"[{}]", " ", _with_variables_replaced(text))
    text = " ".join(text.split()).strip(". ")
    text = re.sub(r"[a-z]{5,}", lambda word: _spelling_corrected(word[0]), text)
    # Each turn repeats the word before one more number: "props 1, 2" becomes "props 1, props 2".
    for _ in PROPOSITION_NAMES:
        text = re.sub(LIST_OF_NUMBERS, r"\1 \2 ", text)
    for name, pattern in (*RULE_SENTENCES.items(), *RULE_PATTERNS.items()):
        text = re.sub(pattern, RULE_MARKS[name], text)
    return text


def _with_variables_replaced(text: str) -> str:
    """The text with _x for a state such as x[n], "states" for a bare x, and the same for y."""
    for kind, one, several in (("X", "_x", "states"), ("Y", "_y", "observations")):
        letter = re.escape(spelling().kinds[kind].casefold())
        text = re.sub(rf"\b{letter}(?:{SUBSCRIPT})", one, text)
        text = re.sub(rf"\b{letter}\b(?!\.\w)", several, text)
    # Any other symbol only loses its subscript: a_ij becomes a.
    return re.sub(rf"\b([^\W\d_]|alpha|beta|gamma|xi|pi)(?=_)(?:{SUBSCRIPT})", r"\1", text)


def _spelling_corrected(word: str) -> str:
    """The keyword of which this word is a small misspelling, or else the word itself."""
    if word in PLAIN_WORDS:
        return word
    # The start and the length must be alike, or "dependence" would be corrected to its opposite.
    similar = [key for key in KEYWORDS if key[:2] == word[:2] and abs(len(key) - len(word)) < 2]
    matches = difflib.get_close_matches(word, similar, cutoff=0.8)
    return matches[0] if matches else word


def _cited_names(marked: str) -> tuple[str, ...]:
    """The rules that are marked and not denied. A reason such as "Bayes or Markov" cites none."""
    marked = re.sub(DENIED_RULE, " ", marked)
    if re.search(EITHER_RULE, marked):
        return ()
    names = [name for name, mark in RULE_MARKS.items() if mark in marked]

    # Beside a more exact name, these only say what kind of step it is, or where to look.
    names_a_result = any(name == D_SEPARATION or name in PROPOSITION_NAMES for name in names)
    if names_a_result and CONDITIONAL_INDEPENDENCE in names:
        names.remove(CONDITIONAL_INDEPENDENCE)
    for vague in (DEFINITION, PROPERTY_II, ALGEBRA, LINES_ABOVE):
        if vague in names and len(names) > 1:
            names.remove(vague)

    # The two assumptions together give any of the model's independences.
    if PROPERTY_III in names and (PROPERTY_I in names or MARKOV in names):
        names = [name for name in names if name not in _ASSUMPTION_NAMES]
        names.append(CONDITIONAL_INDEPENDENCE)
    return tuple(names)


def _says_nothing_else(marked: str) -> bool:
    """Does the reason hold only rules, plain words, and words that say where a rule is used?"""
    marked = re.sub(DENIED_RULE, " ", marked)
    for clause in re.split(r"[,;]|\b(?:and|then)\b", marked):
        # A clause without a rule of its own speaks of the rules in the whole reason.
        context = clause if re.search(ANY_MARK, clause) else marked
        harmless = (
            rf"{ANY_MARK}|{_harmless_variables(context)}|\b(this|it) is\b|(first|1st).order|\d"
        )
        rest = re.sub(harmless, " ", clause)
        if re.search(r"[|⊥⫫?≠]", rest):
            return False
        if any(len(word) > 1 and word not in PLAIN_WORDS for word in re.findall(r"\w+", rest)):
            return False
    return True


def _harmless_variables(marked: str) -> str:
    """A pattern for the mentions of variables that make no claim, beside the rules in this text.

    "Sum over the states" says where a rule is used, but "independence of the states" is a claim.
    So beside an assumption, a variable may only be named as the condition or the place.
    """
    if any(RULE_MARKS[name] in marked for name in _ASSUMPTION_NAMES):
        return rf"\b(given|at|conditional on) ({PRESENT_STATE}|_x)|\b(for|on|to) _[xy]"
    return rf"\b({STATE_WORD}|{SYMBOL_WORD}|variables?|transitions?|paths?|_[xy])\b"
