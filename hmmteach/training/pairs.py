"""Reading labelled data: pairs of a path and its observations, however people write them."""

import reprlib
from collections.abc import Iterable, Mapping, Sequence, Sized
from typing import Any

from hmmteach.errors import InputError
from hmmteach.sampling import Sample


def paths_and_sequences(labelled: Any, knows_states: bool) -> tuple[Sequence[Any], Sequence[Any]]:
    """The paths, and their observations. If the states were listed, fewer forms are in doubt."""
    if hasattr(labelled, "columns"):
        raise InputError('Give pairs of a table\'s columns, as in [(table["tag"], table["word"])].')
    items = list(labelled) if isinstance(labelled, Iterable) else [labelled]
    if not items:
        raise InputError("Give at least one pair of a path and its observations.")
    is_one_pair = type(labelled) is tuple and len(items) == 2
    if is_one_pair and all(_is_one_sequence(item, knows_states) for item in items):
        items = [labelled]
    if all(map(_is_tagged_sentence, items)):
        items = _from_sentences(items, knows_states)
    pairs = [_checked_pair(index, item) for index, item in enumerate(items)]
    paths, sequences = zip(*pairs, strict=True)
    return paths, sequences


def _is_one_sequence(item: Any, knows_states: bool) -> bool:
    """Is it a path or its observations, as opposed to a pair of those?"""
    if not isinstance(item, list | tuple):
        return isinstance(item, str) or getattr(item, "ndim", 0) > 0
    # Two items may be a pair themselves. Only a list, with no states given, is read otherwise.
    if len(item) == 2 and (knows_states or type(item) is not list):
        return False
    return all(isinstance(part, str) or not isinstance(part, Iterable) for part in item)


def _is_tagged_sentence(item: Any) -> bool:
    """Does it look like [("the", "DET"), ("dog", "NOUN")]?"""
    return type(item) is list and all(type(word) is tuple and len(word) == 2 for word in item)


def _from_sentences(sentences: list[Any], knows_states: bool) -> list[Any]:
    """Each sentence as (tags, words). Lists that all hold two tuples may be pairs already."""
    if any(len(sentence) != 2 for sentence in sentences):
        return [([tag for _, tag in words], [word for word, _ in words]) for words in sentences]
    if knows_states:
        return sentences
    raise InputError(
        f"{reprlib.repr(sentences[0])} could be two (word, tag) items, or a path and its "
        "observations. Write each pair as ([tag, …], [word, …])."
    )


def _checked_pair(index: int, item: Any) -> Any:
    if isinstance(item, Sample):
        return item.path, item.observations
    if isinstance(item, str | Mapping) or not isinstance(item, Sized) or len(item) != 2:
        raise InputError(
            "Give a list of pairs (path, observations), or of sentences [(word, tag), …]; "
            f"item {index} is {reprlib.repr(item)}."
        )
    return item
