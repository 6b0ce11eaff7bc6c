"""The books' short names for probabilities: α_n(j), β_n(j), a_ij, b_j(o_n), π_j and the rest.

Each is parsed as the probability that it stands for, so the rest of the checker never meets one.
Its letters, and the order of its indices, come from a template in the current notation. There
each index has a *role*, which is the name of its place in the template: in α_{#time}(#state), the
roles are "time" and "state".
"""

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple, TypeAlias

from hmmteach.notation import Notation, get_notation
from hmmteach.notation.inline import as_html, as_text
from hmmteach.notation.translation import PLACE
from hmmteach.symbolic.claims.spelling import variable_names
from hmmteach.symbolic.claims.syntax import (
    Index,
    Probability,
    VariableRun,
    VariableRuns,
    first_index,
    fixed_index,
    last_index,
    own_runs,
)
from hmmteach.symbolic.claims.syntax_errors import MeaninglessText
from hmmteach.symbolic.claims.terms import index_number
from hmmteach.symbolic.claims.transitions import UNKNOWN_TIME

# Each of a notation's settings that names a probability, and how the lecture writes it.
EXAMPLES = {
    "forward": r"\alpha_n(j)",
    "scaled_forward": r"\hat\alpha_n(j)",
    "backward": r"\beta_n(j)",
    "posterior": r"\gamma_n(j)",
    "pair": r"\xi_n(i,j)",
    "belief": r"\hat\pi_j(n|n)",
    "initial": r"\pi_j",
    "transition": "a_{ij}",
    "emission": "b_j(o_n)",
}
_STATE_ROLES = ("state", "from", "to")

_TIME = r"[A-Za-z](?: ?[+-] ?\d+)?|\d+"  # n, n+1 or 3
# A subscript in braces or square brackets. One with an = in it is left out: it belongs to a
# product sign, which may have been typed as a small π.
_SUBSCRIPT = r"_?\{(?:[^{}=]|\{[^{}]*\})*\}|_?\[(?:[^][=]|\[[^][]*\])*\]"
# Arguments in round brackets. They may hold an x(n), but not a P(…).
_ARGUMENTS = r"(?: ?(?:\\left)?\((?:[^()]|(?<=[A-OQ-Za-oq-z])\([\w+-]+\))*\))"


class _SymbolTemplate(NamedTuple):
    """One way to write a symbol."""

    setting: str  # its name in a notation, such as "forward"
    names: frozenset[str]  # the ways to type what stands before its indices, such as α or alpha
    roles: tuple[str, ...]  # what each index is for, in the order in which they are written


class _TypedIndex(NamedTuple):
    """One index of a symbol. That in o_n has the name "o", while a plain j or n+1 has no name."""

    name: str
    subscript: Index

    @property
    def kind(self) -> str | None:
        """The kind of variable that it names, "X" or "Y", or None if it names none."""
        return variable_names(get_notation()).get(self.name)


_IndicesByRole: TypeAlias = Mapping[str, _TypedIndex]


# The symbols of a notation


@cache
def _templates(notation: Notation) -> list[_SymbolTemplate]:
    """The book's own symbols, and then the lecture's, which its reader may know as well."""
    templates = []
    for book, setting in itertools.product((notation, get_notation("koski")), EXAMPLES):
        if letter := _symbol_letter(book, setting):
            names = _ways_to_type(letter, setting) - set(variable_names(notation))
            templates.append(_SymbolTemplate(setting, frozenset(names), _roles(book, setting)))
    # The lecture also writes π_j as π_j(0).
    lecture_pi = [template for template in templates if template.setting == "initial"][-1]
    return [*templates, lecture_pi._replace(roles=("state", "first"))]


def _symbol_letter(notation: Notation, setting: str) -> str:
    """The LaTeX before a symbol's indices. It is empty if the book writes the probability out."""
    letter = re.split(r"[_(^]", notation[setting])[0]
    return "" if letter in (notation["probability"], "P", "p", "Pr") else letter


def _ways_to_type(letter: str, setting: str) -> set[str]:
    r"""The ways to type a symbol's letter: \alpha may also be α, alpha, Alpha or ALPHA."""
    plain = re.sub(r"\\math..\{(\w)\}", r"\1", letter).replace(" ", "")
    ways = {letter, plain, plain.replace("\\", ""), as_text(as_html(letter))}
    ways.add(re.sub(r"^\\hat(.*)", r"\\hat{\1}", plain))
    if setting in ("forward", "backward", "posterior") and plain.startswith("\\"):
        ways |= {plain[1:].upper(), plain[1:].title()}
    return ways


def _roles(notation: Notation, setting: str) -> tuple[str, ...]:
    """The role of each index of a symbol. A digit, as in Durbin's a_{0k}, has the role "zero"."""
    # The setting as written still has its #first and #last. A default one is not among those.
    template = notation.settings.get(setting) or notation[setting]
    # #hidden and the other three stand for a variable's letter, and not for an index.
    found = re.findall(r"#(?!hidden|observed|path|value)([a-z]+)|\d", template)
    return tuple(role or "zero" for role in found)


def symbol_pattern(notation: Notation) -> str:
    """A regular expression for any symbol with all its indices, as the grammar's terminal."""
    templates = _templates(notation)
    # a_ij and π_j take no arguments, so a bracket after them starts the next factor.
    entries = [one for one in templates if one.setting in ("transition", "initial")]
    functions = [one for one in templates if one not in entries]
    subscript = rf"{_SUBSCRIPT}|_[A-Za-z0-9]{{1,2}}(?:[+-]\d+(?=\())?"
    bare_subscript = r"[A-Za-z0-9](?:[+-]\d+)?"  # the n+1 of αₙ₊₁, once it is in plain letters
    function_indices = rf"(?:{subscript}){_ARGUMENTS}?|(?:{bare_subscript})?{_ARGUMENTS}"
    entry_indices = rf"(?:{subscript}|[i-l]{{1,2}}\b)(?:\(\d\))?"
    return (
        rf"(?:{_any_name(functions)})(?:{function_indices})"
        rf"|(?:{_any_name(entries)}){entry_indices}"
    )


def _any_name(templates: Sequence[_SymbolTemplate]) -> str:
    """A regular expression for the name of any of these symbols."""
    return any_of(frozenset[str]().union(*(template.names for template in templates)))


def any_of(texts: Iterable[str]) -> str:
    """A regular expression for any of these texts, which tries the longest first."""
    return "|".join(map(re.escape, sorted(texts, key=lambda text: (-len(text), text))))


# From a symbol to its probability


def read_symbol(text: str) -> Probability:
    """The probability that a symbol such as α_n(j) stands for."""
    templates = _templates(get_notation())
    _, name, after_name = re.split(f"({_any_name(templates)})", text, maxsplit=1)
    indices = list(_typed_indices(after_name))
    candidates = [template for template in templates if name in template.names]
    for template in candidates:
        if meaning := _meaning(template, indices):
            return replace(meaning, symbol=template.setting)
    examples = dict.fromkeys(get_notation().text(EXAMPLES[one.setting]) for one in candidates)
    raise MeaninglessText(
        f"The indices of {text} cannot be read. Write it as in {' or '.join(examples)}, "
        "with a letter for each state."
    )


def _typed_indices(text: str) -> Iterator[_TypedIndex]:
    """The indices in what follows a symbol's name: "_j(o_{n+1})" has j and o_{n+1}."""
    text = re.sub(r"\\(left|right|mid|,)", " ", text)
    text = re.sub(r"\bS_(?=[a-z])|(?<=_)S_", "", text)  # Rabiner's S_j is the state j
    known_names = any_of({*variable_names(get_notation()), get_notation().text("o")})
    # A known name may be followed directly by its time. Any other letter needs a _ or a [.
    name = rf"({known_names})_?[\[{{(]?|([A-Za-z])(?:_\{{?|\[)"
    for known_name, other_name, time in re.findall(rf"(?:{name})?({_TIME})", text):
        letter, sign, digits = re.findall(r"^([A-Za-z]?) ?([+-]?) ?(\d*)$", time)[0]
        yield _TypedIndex(
            known_name or other_name, Index(letter, index_number(digits or "0", sign))
        )


def _meaning(template: _SymbolTemplate, indices: list[_TypedIndex]) -> Probability | None:
    """The probability that a symbol with these indices means. None if they do not fit it."""
    by_role = _match_roles(template, indices)
    if by_role is None or not all(_suits(role, typed) for role, typed in by_role.items()):
        return None
    now = _time_of_first_state(template.setting, by_role)
    if now is None:
        return None

    states = []
    for role in _state_roles(template):
        time = now.plus(1) if role == "to" else now
        typed = by_role.get(role)
        if typed and typed.name and typed.subscript != time:  # as in α_n(X_m)
            return None
        states.append(VariableRun("X", time, time, _state_value(typed)))
    return _definition(template.setting, tuple(states), by_role)


def _state_roles(template: _SymbolTemplate) -> list[str]:
    return [role for role in template.roles if role in _STATE_ROLES]


def _match_roles(template: _SymbolTemplate, indices: list[_TypedIndex]) -> _IndicesByRole | None:
    """The typed index for each role. None if there are too many or too few."""
    state_roles = _state_roles(template)
    has_only_states = len(indices) == len(state_roles) and all(one.kind == "X" for one in indices)
    if has_only_states and template.setting != "belief":  # in α(z_n) the state tells the time
        return dict(zip(state_roles, indices, strict=True))
    if len(indices) == len(template.roles):
        return dict(zip(template.roles, indices, strict=True))
    if len(indices) == len(template.roles) - 1 and template.roles[-1] == "state":  # as in α_n
        return dict(zip(template.roles[:-1], indices, strict=True))
    return None


def _suits(role: str, typed: _TypedIndex) -> bool:
    """Can this index have this role?"""
    if typed.subscript.letter in variable_names(get_notation()):
        return False
    if role == "symbol":  # o_n or Y_n
        return bool(typed.name) and typed.kind != "X"
    if role in _STATE_ROLES and typed.name:  # j_n or X_n
        return typed.kind != "Y"
    if role in _STATE_ROLES:  # a plain letter
        return bool(typed.subscript.letter) and not typed.subscript.offset
    if role == "zero":
        return typed == _TypedIndex("", fixed_index(0))
    if role == "first":
        return typed == _TypedIndex("", first_index())
    return not typed.name or typed.kind == "X"  # every other role is a time


def _time_of_first_state(setting: str, by_role: _IndicesByRole) -> Index | None:
    """The n in α_n(j), b_j(o_n) or ξ_n(i,j). None if the indices do not tell it."""
    if setting == "initial":
        return first_index()
    # A state tells the time only if it is typed with one, as in X_n.
    timed_states = [role for role in _STATE_ROLES if role in by_role and by_role[role].name]
    for role in ("time", "symbol", "next", *timed_states):
        if role in by_role:
            time = by_role[role].subscript
            return time.plus(-1) if role in ("next", "to") else time  # those two are at n + 1
    return UNKNOWN_TIME if setting == "transition" else None


def _state_value(state: _TypedIndex | None) -> str:
    """The `value` of the state's variable: "j" for j, "j_" for j_n, and nothing for X_n."""
    if state is None or state.kind:
        return ""
    return f"{state.name}_" if state.name else state.subscript.letter


def _definition(setting: str, states: VariableRuns, by_role: _IndicesByRole) -> Probability:
    """The probability that a notation's setting names, for these one or two states."""
    now = states[0].first
    first = first_index()
    last = by_role["last"].subscript if "last" in by_role else last_index()
    match setting:
        case "forward":
            return Probability((VariableRun("Y", first, now), *states))
        case "scaled_forward":
            return Probability(states, (VariableRun("Y", first, now),))
        case "belief":
            return Probability(states, (VariableRun("Y", first, by_role["given"].subscript),))
        case "backward":
            return Probability((VariableRun("Y", now.plus(1), last),), states)
        case "posterior" | "pair":
            return Probability(states, (VariableRun("Y", first, last),))
        case "transition":
            return Probability(states[1:], states[:1])
        case "emission":
            return Probability((VariableRun("Y", now, now),), states)
    return Probability(states)


# From a probability back to its symbol


def symbol_latex(node: Probability) -> str:
    """The symbol that a probability was typed as, in LaTeX. Empty if the notation has none."""
    notation = get_notation()
    if not node.symbol or not _symbol_letter(notation, node.symbol):
        return ""
    # The earlier state must come first, and a transition has it after the |.
    runs = node.given + node.of if node.symbol == "transition" else own_runs(node)
    states = [run for run in runs if run.kind == "X"]
    now = states[0].first
    last_observed = next((run.last for run in runs if run.kind == "Y"), None)

    template = notation[node.symbol]
    if "#last" in notation.settings.get(node.symbol, ""):  # b_{k+1:t} may end at any time
        template = template.replace(f":{notation['last']}", f":{last_observed}")
    if notation["hidden"] + "_{#time" in template and not states[0].value:  # Bishop's α(z_n)
        template = re.sub(",#(state|from|to)", "", template)
    by_role = {
        "time": str(now),
        "next": str(now.plus(1)),
        "given": str(last_observed),
        "state": _state_latex(states[0]),
        "from": _state_latex(states[0]),
        "to": _state_latex(states[-1]),
        "symbol": f"{notation['value']}_{{{now}}}",
    }
    filled = PLACE.sub(lambda role: by_role[role[1]], template)
    return re.sub(r"_\{(\w),([a-z])\}", r"_{\1\2}", filled)  # a_{i,j} needs no comma


def _state_latex(state: VariableRun) -> str:
    """A state as the index of a symbol: j, j_n, or X_n if it has no value."""
    name = state.value or get_notation()["hidden"] + "_"
    return f"{name}{{{state.first}}}" if name.endswith("_") else name
