"""Finding the students of a known class in a text, however the text was made."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from string import ascii_lowercase, digits
from typing import NamedTuple

from hmmteach.inputs.headers import squashed
from hmmteach.privacy.reasons import Reason

IN_A_LIST = 3  # students. A text may well mention one or two people who have a student's name.
SHORTEST_ID = 4  # letters or digits. A shorter one is in many texts by chance.
SHORTEST_LONE_NUMBER = 5  # digits, of an id that counts outside a list. A year has four.
SHORTEST_JOINED_ID = 7  # such as 21/0456. A shorter one may be a fraction or a range.
MARK_WITHIN = 3  # words after the student

_COMMON = ("1234", "12345", "123456")  # as a seed, or as the faces of a die
_COLOUR = re.compile(r"\x1b\[[\d;]*[a-z]")
# The tags of a table, and a line end or a tab as Python's `repr` writes it.
_GAP = re.compile(r"</?t[dhr]\b[^<>]*>|\\[nrt]|&#?\w+;")
_BASE64 = re.compile(r"\b[a-z\d+/]{100,}")  # such as a picture, in which any short word may occur
_WORD = re.compile(r"\d+\.\d+|[^\W_]+")
_MARK = re.compile(r"\d{0,3}\.\d{1,3}|\d{1,3}")  # as a word, which has no 0 in front
_AS_SHAPE = str.maketrans(digits + ascii_lowercase, "9" * 10 + "a" * 26)


class KnownStudent(NamedTuple):
    """A student to look for. `ids` has all of theirs, such as a login or an email address."""

    name: str
    ids: Sequence[str]


class _Mention(NamedTuple):
    """A student's name or id that was found in a text."""

    student: KnownStudent
    text: str  # the name or the id
    words: Sequence[str]  # the same, split into words


def students_reason(
    classes: Collection[Collection[KnownStudent]], text: str, one_is_enough: bool
) -> Reason | None:
    """Why a text is private, if it lists students, gives one's mark or, on request, names one.

    Parameters
    ----------
    classes
        The students of each class.
    text
        Any text.
    one_is_enough
        Whether one student's name makes it private, even with no mark.
    """
    if not classes:
        return None
    searchable = _SearchableText(text)
    everyone = {student for students in classes for student in students}
    mentions = sorted(searchable.mentions(everyone))
    for students in classes:
        found = [mention for mention in mentions if mention.student in students]
        count = len({mention.student for mention in found})
        is_whole_class = count > 1 and count == len(students)
        if count >= IN_A_LIST or is_whole_class:
            what = f"a list of {count} of your students, such as {found[0].text}"
            return Reason(what, is_sure=False)
    for mention in filter(_counts_alone, mentions):
        # A number alone says nothing of anybody, and is as likely to be a seed or a length.
        is_enough = one_is_enough and not mention.text.isdigit()
        if is_enough or searchable.has_a_mark_after(mention.words):
            return Reason(f"about one of your students, {mention.text}", is_sure=False)
    return None


def _counts_alone(mention: _Mention) -> bool:
    """Is this name or id distinctive enough to count outside a list of students?"""
    if mention.text.isdigit():
        return len(mention.text) >= SHORTEST_LONE_NUMBER
    return not (mention.text.isalpha() and mention.text.isascii())  # a login may be any word


class _SearchableText:
    """A text that is split into words, in which to look for students."""

    def __init__(self, text: str) -> None:
        self._text = text.casefold()
        self._words = _words(text)
        self._distinct = set(self._words)

    def mentions(self, students: Iterable[KnownStudent]) -> list[_Mention]:
        """Each name and id of theirs that is in the text, unless it may be there by chance."""
        mentions = []
        single_words = []  # ids of one word, which are the likeliest to be there by chance
        for student in students:
            name = _words(student.name)
            if self._has_name(name):
                mentions.append(_Mention(student, student.name, name))
            for one in student.ids:
                words = _words(one)
                if not words or not self._distinct.issuperset(words):
                    continue
                if len(words) == 1:
                    single_words.append(_Mention(student, one, words))
                elif len(one) >= SHORTEST_JOINED_ID and one.casefold() in self._text:
                    mentions.append(_Mention(student, one, words))
        return mentions + self._without_chance_ids(single_words)

    def has_a_mark_after(self, words: Collection[str]) -> bool:
        """Does a number that could be a mark closely follow any of these words?"""
        for place, word in enumerate(self._words):
            if word in words:
                following = self._words[place + 1 : place + 1 + MARK_WITHIN]
                if any(_MARK.fullmatch(other) and other not in words for other in following):
                    return True
        return False

    def _has_name(self, name: list[str]) -> bool:
        """Do the words of a name stand together in the text, with the surname first or last?"""
        if not name or not self._distinct.issuperset(name) or not "".join(name).isalpha():
            return False
        if len(name) == 1:  # one word is a full name only in a script without capitals
            return name[0] == name[0].upper()
        # Put the words in a ring. "Ada King Lovelace" and "Lovelace, Ada King" each have all but
        # one of the ring's pairs of neighbours.
        ring = pairwise([*name, name[0]])
        missing = [pair for pair in ring if pair not in self._neighbours]
        return len(missing) <= 1

    @cached_property
    def _neighbours(self) -> set[tuple[str, str]]:
        """Each pair of words that follow one another in the text."""
        return set(pairwise(self._words))

    def _without_chance_ids(self, mentions: list[_Mention]) -> list[_Mention]:
        """Keep an id only if at least half of the text's words of the same shape are ids.

        Among a thousand positions in a genome, or names of genes, some are a student's id.
        """
        ids = set(filter(_is_unusual, (mention.words[0] for mention in mentions)))
        if not ids:
            return []
        id_shapes = Counter(map(_shape, ids))
        all_shapes = Counter(map(_shape, filter(_is_unusual, self._distinct)))
        kept = {one for one in ids if 2 * id_shapes[_shape(one)] >= all_shapes[_shape(one)]}
        return [mention for mention in mentions if mention.words[0] in kept]


def _is_unusual(word: str) -> bool:
    """Is the word long enough to stand out, and not a round or a common number?"""
    is_round = word.isdigit() and word.endswith("000")
    return len(word) >= SHORTEST_ID and not is_round and word not in _COMMON


def _shape(word: str) -> str:
    """The word with each letter as "a" and each digit as "9": "s1001" gives "a9999"."""
    return word.translate(_AS_SHAPE)


def _words(text: str) -> list[str]:
    """Split a text into words in lower case, without markup. A decimal stays one word.

    Spreadsheets write the id 0123 as 123 or 123.0, so all three give "123".
    """
    plain = _COLOUR.sub("", text.casefold())
    plain = _BASE64.sub(" ", _GAP.sub(" ", plain))
    words = (word.removesuffix(".0").lstrip("0") or "0" for word in _WORD.findall(plain))
    return [word if word.isascii() else squashed(word) for word in words]
