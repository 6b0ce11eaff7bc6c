"""Finding the notation that someone names, and keeping track of the one in use."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypeAlias

from hmmteach.errors import InputError, Times
from hmmteach.inputs.files import naming, parse_toml, read_text
from hmmteach.notation.letters import LECTURE, Notation, book_tables
from hmmteach.notation.settings import changed_settings

BOOKS = ("koski", "rabiner", "durbin", "jurafsky", "bishop", "russell-norvig")
NotationLike: TypeAlias = Notation | str | os.PathLike[str] | Mapping[str, Any] | None

_chosen: NotationLike = LECTURE  # set by `use_notation`
_temporary: ContextVar[Notation | None] = ContextVar("notation", default=None)  # set by `using`


def get_notation(notation: NotationLike = None) -> Notation:
    """The `Notation` that a `notation=` argument stands for.

    Parameters
    ----------
    notation : str, Path, dict or Notation, optional
        A book's name (see `use_notation`), a .toml file of settings, or a dict of settings.
        By default, the notation in use.

    Returns
    -------
    Notation
        The book's symbols, and the number of its first time.

    Notes
    -----
    A file or a dict starts from the book that `based_on` names, by default the lecture's, and
    changes any of these settings. A symbol is LaTeX, with its indices as shown.

    ================================================  =========================  ===================
    settings                                          what each is               its indices
    ================================================  =========================  ===================
    first                                             the first time: 0 or 1
    time, last                                        a time, and the last time
    hidden, observed                                  the random variables
    path, value                                       their values
    from, to, symbol                                  i, j and k
    states, symbols                                   how many there are
    probability, model, likelihood, best              P, λ, L and P*
    initial_table, transition_table, emission_table   π, A and B
    initial, end                                      one entry                  #state
    transition                                        one entry                  #from #to
    emission                                          one entry                  #state #symbol
    forward, scaled_forward, backward                 α, α̂ and β                 #time #state
    viterbi, pointer, posterior                       δ, ψ and γ                 #time #state
    pair                                              ξ                          #time #from #to
    belief                                            a state, given a prefix    #time #given #state
    scale                                             'sum' or 'reciprocal'
    ================================================  =========================  ===================

    `belief` is the probability of a state at #time, given the observations up to #given. `scale`
    says whether a scale factor is the sum of a column, or 1 over that sum as in Rabiner.
    #next is the time after #time. A symbol may also hold #first, #last, #hidden, #observed, #path,
    #value, #probability or #model, which stand for those settings.

    Examples
    --------
    >>> from hmmteach.notation import get_notation
    >>> get_notation("Durbin et al.")
    Notation('durbin')
    >>> get_notation({"based_on": "rabiner", "forward": "F"})["forward"]
    'F_{#time}(#state)'
    """
    if notation is None:
        return _temporary.get() or get_notation(_chosen)
    if isinstance(notation, Notation):
        return notation
    if isinstance(notation, Mapping):
        if all(type(value) in (str, int) for value in notation.values()):
            return _from_items(tuple(notation.items()))
        return _from_table("own", notation)
    name = _book_name(notation)
    if name in BOOKS:
        return _book(name)
    if not isinstance(notation, str | os.PathLike) or not name.endswith(".toml"):
        raise InputError(f"A notation is {', '.join(BOOKS)} or a .toml file; not {notation!r}.")
    with naming(notation):
        return _from_table(Path(notation).stem, parse_toml(read_text(notation, 100_000)))


def use_notation(notation: NotationLike) -> None:
    """From here on, use one book's symbols, and count times as it does.

    Players, formulas, solutions, homework and error messages all follow it. Python's arrays, and
    arguments such as `at=`, still count from 0. A view keeps the notation that it was made in.

    Parameters
    ----------
    notation : str, Path, dict or Notation
        "koski" (the lecture's, which is the default), "rabiner", "durbin", "jurafsky", "bishop" or
        "russell-norvig". A .toml file or a dict gives your own settings, which
        `hmmteach.notation.get_notation` lists.

    Examples
    --------
    >>> import hmmteach as ht
    >>> from hmmteach.notation import formula
    >>> ht.use_notation("durbin")
    >>> print(formula("backward start"))
    b_{k}(L) = 1
    >>> ht.use_notation("koski")
    """
    global _chosen
    _chosen = get_notation(notation or LECTURE)


@contextmanager
def using(notation: NotationLike) -> Iterator[Notation]:
    """Use a notation inside a `with` block, so that it need not be passed to every call.

    Parameters
    ----------
    notation : str, Path, dict, Notation or None
        As for `get_notation`. None keeps the notation in use.

    Yields
    ------
    Notation
        The notation that is in use inside the block.

    Examples
    --------
    >>> from hmmteach.notation import get_notation, using
    >>> with using("rabiner"):
    ...     get_notation()["time"]
    't'
    """
    token = _temporary.set(get_notation(notation))
    try:
        yield get_notation()
    finally:
        _temporary.reset(token)


def _book_name(name: object) -> str:
    """A book's short name from any usual spelling, such as "Russell and Norvig"."""
    words = "-".join(re.findall(r"[^\s_&-]+", str(name).lower())).replace("-and-", "-")
    return re.sub(r"-(martin|et-al\.?)$", "", words)


@cache
def _book(name: str) -> Notation:
    table = book_tables()[name]
    return Notation(name, table) if name == LECTURE else _from_table(name, table)


@lru_cache(maxsize=32)
def _from_items(items: tuple[tuple[str, Any], ...]) -> Notation:
    """`_from_table` with a cache, because a problem set gives the same table for every question."""
    return _from_table("own", dict(items))


def _from_table(name: str, table: Mapping[str, Any]) -> Notation:
    """The notation that is the book `table["based_on"]`, with the table's other entries changed."""
    changes = dict(table)
    book = _book_name(changes.pop("based_on", LECTURE))
    if book not in BOOKS:
        raise InputError(f"based_on is one of {', '.join(BOOKS)}; not {book!r}.")
    return Notation(name, changed_settings(_book(book).settings, changes))


# Error messages count times as the notation does, and `errors` cannot import this module.
Times.first = lambda: get_notation().first
