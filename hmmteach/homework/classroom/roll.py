"""Looking up which student of a class a name or an id means."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import TypeVar

from hmmteach.homework.classroom.students import Student, alias_kind, comparable_id
from hmmteach.inputs.headers import squashed

Place = TypeVar("Place")  # where a person is in another list, such as the number of their row

SAME_CLASS = 3  # names in common that show two lists with different ids to be of one class
# A kind of match: one list has Canvas's internal number, and the other has it as an ordinary id.
_CANVAS_AS_ID = "canvas id"


class Roll:
    """The students of a class, indexed by id and by name.

    It never guesses: a name or an id that could mean two students means neither.
    """

    def __init__(self, students: Iterable[Student]) -> None:
        self.by_id = {comparable_id(student.id): student for student in students}
        self.strangers: set[str] = set()  # the aliases of people known not to be in the class
        self._aliases: dict[Student, set[str]] = defaultdict(set)
        self._by_alias: dict[str, set[Student]] = defaultdict(set)
        self._by_name: dict[str, set[Student]] = defaultdict(set)
        for student in self.by_id.values():
            self.learn(student, student)

    def learn(self, student: Student, also: Student) -> None:
        """From now on, find `student` by the name and the aliases of `also` too."""
        self._aliases[student].update(also.aliases)
        for alias in also.aliases:
            self._by_alias[alias].add(student)
        for spelling in _spellings(also.name):
            self._by_name[spelling].add(student)

    def with_id(self, identifier: str) -> Student:
        """The student who has this id, which must be on the roll."""
        return self.by_id[comparable_id(identifier)]

    def alias_kinds(self, student: Student) -> set[str]:
        """The kinds of alias that are known for the student, such as {"id", "email"}."""
        return set(map(alias_kind, self._aliases[student]))

    def with_name(self, name: str) -> set[Student]:
        """All the students who have this name, in any of its spellings."""
        return self._by_name.get(squashed(name), set())

    def find(self, text: str) -> Student | None:
        """The one student who is meant by an id, an email address or a name that a person typed."""
        identifier = comparable_id(text)
        if identifier in self.by_id:
            return self.by_id[identifier]
        candidates = self._by_alias.get(identifier) or self.with_name(text)
        return _only(candidates)

    def link(
        self, people: Mapping[Place, Student], fewest_names: int = SAME_CLASS
    ) -> dict[Place, Student]:
        """Find which student each person of another list is, where that is beyond doubt.

        Ids decide, unless the name is another student's. A name alone decides only if one person
        on each side has it, and ids cannot decide: either the two have no kind of id in common, or
        no id of that kind fits anyone while at least `fewest_names` names do.
        """
        linked: dict[Place, Student] = {}
        by_name_only: dict[Place, Student] = {}
        reliable_kinds: set[str] = set()  # the kinds of id that mean the same in both lists
        for place, person in people.items():
            matches = self._matches_by_id(person)
            namesakes = self.with_name(person.name)
            if matches:
                candidates = set(matches)
                if namesakes:  # a name that is on the roll must agree with the id
                    candidates &= namesakes
                student = _only(candidates)
                if student:
                    linked[place] = student
                    # Without a name, Canvas's number may equal an ordinary id by chance.
                    if namesakes or _CANVAS_AS_ID not in matches[student]:
                        reliable_kinds |= matches[student]
            elif len(namesakes) == 1 and self.strangers.isdisjoint(person.aliases):
                [by_name_only[place]] = namesakes

        times_matched = Counter([*linked.values(), *by_name_only.values()])
        is_same_class = len(by_name_only) >= fewest_names
        for place, student in by_name_only.items():
            common = self._kinds_in_common(student, people[place])
            # If a kind of id fits other people, and not these two, then they only share a name.
            ids_contradict = bool(common & reliable_kinds)
            if times_matched[student] > 1 or ids_contradict:
                continue
            # Moodle numbers its participants afresh in each assignment, so its numbers may differ.
            has_no_id_to_compare = common <= {"moodle"}
            # The two lists may use different sorts of id, but a person has one number in Canvas.
            may_be_other_ids = is_same_class and "canvas" not in common
            if has_no_id_to_compare or may_be_other_ids:
                linked[place] = student
        return linked

    def _kinds_in_common(self, student: Student, person: Student) -> set[str]:
        """The kinds of id in which the two could have been found to agree."""
        ours = self.alias_kinds(student)
        theirs = set(map(alias_kind, person.aliases))
        common = ours & theirs
        if "canvas" in common:
            return common
        if ("canvas" in ours and "id" in theirs) or ("canvas" in theirs and "id" in ours):
            common.add(_CANVAS_AS_ID)
        return common

    def _matches_by_id(self, person: Student) -> dict[Student, set[str]]:
        """The students who share an id with this person, each with the kinds of id that agree."""
        matches: dict[Student, set[str]] = defaultdict(set)
        for alias in person.aliases:
            for student in self._by_alias.get(alias, ()):
                matches[student].add(alias_kind(alias))
        if matches:
            return matches
        # A number alone may agree by chance, so the name must agree too if more is known.
        for student in self._matches_by_canvas_number(person):
            if len(person.aliases) == 1 or student in self.with_name(person.name):
                matches[student].add(_CANVAS_AS_ID)
        return matches

    def _matches_by_canvas_number(self, person: Student) -> list[Student]:
        """The students who match if one list gives Canvas's number under the plain heading "id"."""
        canvas_aliases = [alias for alias in person.aliases if alias_kind(alias) == "canvas"]
        students: list[Student] = []
        if not canvas_aliases:
            for alias in person.aliases:
                students += self._by_alias.get(f"canvas:{alias}", ())
            return students
        for alias in canvas_aliases:
            students += self._by_alias.get(alias.removeprefix("canvas:"), ())
        # A student whose own Canvas number is known, and differs, is somebody else.
        return [student for student in students if "canvas" not in self.alias_kinds(student)]


def _only(students: set[Student]) -> Student | None:
    """The student, if there is exactly one."""
    return next(iter(students)) if len(students) == 1 else None


def _spellings(name: str) -> set[str]:
    """The ways in which a platform may write a name, in lower case and without spaces.

    The surname may be first or last. A letter may lose its accent, or be dropped as Canvas does.
    So "Zoë Li" gives "zoeli", "lizoe", "zoli" and "lizo".
    """
    words = re.split(r"[\s,]+", name)
    spellings = set()
    for start in range(len(words)):
        rotated = "".join(words[start:] + words[:start])
        spellings.add(squashed(rotated))
        spellings.add(squashed(rotated.encode("ascii", "ignore").decode()))
    return spellings - {""}
