"""Putting a pasted table into a draft: by its headings if it has them, or else at the cursor."""

from collections.abc import Sequence

from hmmteach.errors import InputError
from hmmteach.views.editor.clipboard import Pasted, read_pasted
from hmmteach.views.editor.draft import Draft, letter

_END_HEADINGS = {"end", "stop"}


def paste(draft: Draft, place: str, text: str) -> None:
    """Paste text at a place, such as "transition:0:1" or "states:0".

    A table that has headings, or is pasted into the first box, resizes the model to fit.
    """
    name, *index = place.split(":")
    if name not in draft.tables:
        _paste_names(draft, name, int(index[0]), text)
        return
    top, left = map(int, index)
    table = read_pasted(text, known=draft.states, expected=len(draft.tables[name][0]))
    table = _upright(draft, name, table)
    if name == "initial" and len(table.rows) > 1:
        raise InputError("π is one row or one column of numbers, and that table has several.")
    if name == "emission":
        table = _without_silent_rows(draft, table)
    # Rows are counted among those that are shown, since a silent state has no boxes in B.
    top = len([i for i in draft.shown_rows(name) if i < top])
    if table.row_names or table.column_names or (top, left) == (0, 0):
        table = _make_room(draft, name, table)

    shown = draft.shown_rows(name)
    all_row_names, column_names = draft.headings(name)
    row_names = [all_row_names[i] for i in shown]
    rows = _positions(table.row_names, row_names, top, len(table.rows))
    columns = _positions(table.column_names, column_names, left, len(table.rows[0]))
    if max(rows) >= len(row_names) or max(columns) >= len(column_names):
        raise InputError(
            f"A table of {len(rows)} × {len(columns)} does not fit there: {letter(name)} is "
            f"{len(row_names)} × {len(column_names)}. Paste a whole table into its first box."
        )
    for i, row in zip(rows, table.rows, strict=True):
        for j, cell in zip(columns, row, strict=True):
            draft.tables[name][shown[i]][j] = cell


def _paste_names(draft: Draft, noun: str, first: int, text: str) -> None:
    """Rename the states or symbols from `first` on, and add more if there are more names."""
    old = draft.names(noun)
    cells = "\t".join(text.splitlines()).split("\t")
    new = [cell.strip() for cell in cells if cell.strip()]
    names = [*old[:first], *new, *old[first + len(new) :]]
    draft.arrange(noun, names, [i if i < len(old) else None for i in range(len(names))])


def _upright(draft: Draft, name: str, table: Pasted) -> Pasted:
    """Transpose π if it came as a column, and B if the states head its columns."""
    if name == "initial":
        if len(table.rows[0]) == 1:
            table = table.transposed()
        return table._replace(row_names=None)
    if name == "emission" and table.row_names:
        has_states_across = _are_among(table.column_names, draft.states)
        if has_states_across and not _are_among(table.row_names, draft.states):
            return table.transposed()
    return table


def _without_silent_rows(draft: Draft, table: Pasted) -> Pasted:
    """Drop the rows of zeros or blanks that a pasted B has for the silent states."""
    # `states` gives each pasted row's state, or None for a name that the draft does not have.
    if table.row_names:
        states = [_index(name, draft.states) for name in table.row_names]
    elif len(table.rows) == len(draft.states):
        states = list(range(len(draft.states)))
    else:
        return table
    kept = []
    for i, (state, row) in enumerate(zip(states, table.rows, strict=True)):
        if state is None or state not in draft.silent_indices:
            kept.append(i)
        elif any(cell.strip("0.,-–—") for cell in row):  # more than zeros, dashes and blanks
            raise InputError(
                f"State {draft.states[state]!r} is silent, yet has a row of emissions."
            )
    if not kept:
        raise InputError("What was pasted has rows only for silent states.")
    names = [table.row_names[i] for i in kept] if table.row_names else None
    return Pasted([table.rows[i] for i in kept], names, table.column_names)


def _make_room(draft: Draft, name: str, table: Pasted) -> Pasted:
    """Give the draft the table's states and symbols. The result has the draft's own headings."""
    if name == "emission":
        return _make_room_for_emissions(draft, table)
    if name == "transition":
        return _make_room_for_transitions(draft, table)
    _adopt(draft, "states", table.column_names, len(table.rows[0]))
    return table


def _make_room_for_emissions(draft: Draft, table: Pasted) -> Pasted:
    """The rows of B give the states that emit, and its columns give any symbols."""
    height, width = len(table.rows), len(table.rows[0])
    headings = table.column_names
    is_whole_table = height >= len(draft.emitting_indices) or bool(table.row_names)
    _adopt(draft, "states", _with_silent_names(draft, table), height + len(draft.silent_indices))
    if draft.emits_symbols:
        _adopt(draft, "symbols", headings, width if is_whole_table else 0)
    elif headings and not draft.features:  # "rates" is headed "rate"
        return table._replace(column_names=[word.removesuffix("s") for word in headings])
    return table


def _make_room_for_transitions(draft: Draft, table: Pasted) -> Pasted:
    """The rows or columns of A give the states. A last column may hold the end probabilities."""
    height, width = len(table.rows), len(table.rows[0])
    states = table.column_names
    if states and _is_end_heading(states[-1], [*draft.states, *(table.row_names or ())]):
        states = states[:-1]
        table = table._replace(column_names=[*states, "end"])
        draft.set_end(True)
    is_square = width == height or (draft.has_end and width == height + 1)
    _adopt(draft, "states", table.row_names or states, height if is_square else 0)
    return table


def _with_silent_names(draft: Draft, table: Pasted) -> list[str] | None:
    """The states that a pasted B names, and then the silent states, so that none is lost."""
    if not table.row_names:
        return None
    return [*table.row_names, *(draft.states[j] for j in draft.silent_indices)]


def _is_end_heading(heading: str, states: Sequence[str]) -> bool:
    """Whether a column holds end probabilities. It does not if a state is called "end"."""
    return heading.lower() in _END_HEADINGS and _index(heading, states) is None


def _adopt(draft: Draft, noun: str, names: Sequence[str] | None, count: int) -> None:
    """Take on the pasted names, if any is new. With no names, grow to `count` states or symbols.

    Without names nothing is removed, so a `count` of 0 leaves the draft as it is.
    """
    old = draft.names(noun)
    if not names:
        for _ in range(count - len(old)):
            draft.add(noun)
    elif not _are_among(names, old):
        if "" in names or len(set(names)) < len(names):
            raise InputError(f"The pasted {noun} need a different name each.")
        sources = [_index(name, old) for name in names]
        # A new name takes the place of an old one that was not pasted, while there are any.
        unused = iter([i for i in range(len(old)) if i not in sources])
        sources = [next(unused, None) if source is None else source for source in sources]
        draft.arrange(noun, names, sources)


def _positions(
    names: Sequence[str] | None, own: Sequence[str], first: int, count: int
) -> list[int]:
    """Where each pasted row or column goes: to its name among `own`, or else from `first` on."""
    if not names:
        return list(range(first, first + count))
    found = [_index(name, own) for name in names]
    if None in found or len(set(found)) < len(found):
        raise InputError(
            f"The pasted headings ({', '.join(names)}) do not match the model's ({', '.join(own)})."
        )
    return [index for index in found if index is not None]


def _index(name: str, names: Sequence[str]) -> int | None:
    """The position of a name among others. Letter case is ignored if there is no exact match."""
    wanted = name.strip()
    stripped = [other.strip() for other in names]
    if wanted in stripped:
        return stripped.index(wanted)
    folded = [other.casefold() for other in stripped]
    return folded.index(wanted.casefold()) if wanted.casefold() in folded else None


def _are_among(names: Sequence[str] | None, known: Sequence[str]) -> bool:
    """Whether there are names, and all of them are known."""
    if not names:
        return False
    return all(_index(name, known) is not None for name in names)
