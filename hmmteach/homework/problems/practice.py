"""Working through a problem set alone: which variant each problem is on, and what was typed."""

import re
from collections import defaultdict
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from hmmteach.course import EXERCISES
from hmmteach.errors import InputError
from hmmteach.homework.checking.verdict import Verdict
from hmmteach.homework.problems.answers import AnswerFile, Answers, fingerprint
from hmmteach.homework.problems.dealer import Dealer
from hmmteach.homework.problems.exercise import Exercise
from hmmteach.homework.problems.problemset import Problem, load_problems
from hmmteach.homework.questions.question import Question
from hmmteach.inputs.files import PathLike, naming
from hmmteach.notation import NotationLike

NEW_VARIANT_TRIES = 29  # deals in which "Try another" looks for numbers that are new


def find_problems(name: PathLike) -> Path:
    """A path to a set, or a set's name: the work folder's copy comes before the shipped one."""
    file = f"{name}.toml"
    for path in (Path(name), Path(file), Path("exercises", file), EXERCISES / file):
        if path.is_file():
            return path
    shipped = ", ".join(path.stem for path in sorted(EXERCISES.glob("*.toml")))
    raise InputError(f"There is no problem set {str(name)!r}. Give a path, or one of {shipped}.")


class Sitting(NamedTuple):
    """One variant of a problem that the student has been on."""

    number: int
    exercise: Exercise
    key: str  # under which its answers are saved
    solved: bool


class Practice:
    """A student's practice on one problem set.

    A problem is known by its `index` in the set, and its variants are numbered from 0. Answers are
    saved under the key SET/PROBLEM/FINGERPRINT, with the fingerprint of the variant, so that they
    are never shown beside other numbers. SET/PROBLEM alone is the problem's *saved name*.

    Parameters
    ----------
    name : path or str
        The set, as `find_problems` takes it.
    answers : path
        The file in which the answers are saved.
    notation : optional
        The one to show the set in.
    """

    def __init__(
        self, name: PathLike, answers: PathLike = "answers.json", notation: NotationLike = None
    ) -> None:
        self.path = find_problems(name)
        self.problems = load_problems(self.path, notation)
        self.dealers = [Dealer(problem) for problem in self.problems.problem]
        self.file = AnswerFile(answers)
        self._dealt: dict[tuple[int, int], Exercise] = {}  # by index and number
        self._recovered: set[int] = set()  # the indices for which `_recover` has run
        self._saved_names: dict[str, str] = {}  # by the problem's id
        self._last_marked: dict[str, _Marked] = {}  # by key

    # The variants

    def exercise(self, index: int, number: int = 0) -> Exercise:
        """One variant of a problem."""
        if index not in self._recovered:
            self._recovered.add(index)
            self._recover(index)
        return self._deal(index, number)

    def current(self, index: int) -> Exercise:
        """The variant of a problem that the student is on."""
        saved = self.file.read()
        return self.exercise(index, saved.variants.get(self._saved_name(index, saved), 0))

    def go_to(self, index: int, number: int) -> Exercise:
        """Make this variant the current one."""
        with self.file.editing() as saved:
            name = self._saved_name(index, saved)
            saved.reached[name] = max(number, *_numbers_reached(saved, name))
            saved.variants[name] = number
        return self.exercise(index, number)

    def another(self, index: int) -> Exercise:
        """Move on to new numbers, or once there are none, round the old ones."""
        attempts = self.attempts(index)
        seen = [attempt.exercise.variant for attempt in attempts]
        first_new = attempts[-1].number + 1
        for number in range(first_new, first_new + NEW_VARIANT_TRIES):
            if self.exercise(index, number).variant not in seen:
                return self.go_to(index, number)
        # No new numbers were found, so go on to the old variant after the current one.
        following = (seen.index(self.current(index).variant) + 1) % len(seen)
        return self.go_to(index, attempts[following].number)

    def _deal(self, index: int, number: int) -> Exercise:
        if (index, number) not in self._dealt:
            with naming(self.path.name):
                self._dealt[index, number] = self.dealers[index].deal(_seed(number))
        return self._dealt[index, number]

    def _recover(self, index: int) -> None:
        """Keep each variant that has answers, even if the dealer would now choose another.

        A seed always gives the same draws, but which of them is chosen can change with a release.
        """
        saved = self.file.read()
        problem = self.problems.problem[index]
        answered: dict[str, set[str]] = defaultdict(set)  # the fingerprints, by saved name
        for key in saved.answers:
            name, _, code = key.rpartition("/")
            if name.endswith(f"/{problem.id}"):
                answered[name].add(code.rstrip("+"))  # `key` says why it may end in a "+"
        for name, codes in answered.items():
            self._put_back(index, _numbers_reached(saved, name), codes)

    def _put_back(self, index: int, numbers: range, answered: set[str]) -> None:
        """Give each answered variant that is no longer dealt the number whose seed draws it.

        `answered` holds the fingerprints of the variants that have answers.
        """
        problem = self.problems.problem[index]
        dealt = {number: fingerprint(self._deal(index, number).variant) for number in numbers}
        lost = answered - set(dealt.values())
        for number in numbers:
            # A number can be taken if its variant has no answers, or another number has it too.
            is_only_copy = list(dealt.values()).count(dealt[number]) == 1
            is_needed = dealt[number] in answered and is_only_copy
            if is_needed or not lost:
                continue
            for variant in self.dealers[index].drawn(_seed(number)):
                code = fingerprint(variant)
                if code in lost:
                    lost.remove(code)
                    dealt[number] = code
                    self._dealt[index, number] = Exercise(problem, variant)
                    break

    # What has been solved

    def attempts(self, index: int, saved: Answers | None = None) -> list[Sitting]:
        """Each different variant so far, in the order in which they were dealt."""
        saved = saved or self.file.read()
        found: dict[str, Sitting] = {}
        for number in _numbers_reached(saved, self._saved_name(index, saved)):
            exercise = self.exercise(index, number)
            key = self.key(exercise, saved)
            if key not in found:
                solved = self._is_solved(key, exercise, saved.answers.get(key, {}))
                found[key] = Sitting(number, exercise, key, solved)
        return list(found.values())

    def solved(self) -> list[bool]:
        """For each problem, whether it has been answered correctly in any variant."""
        saved = self.file.read()
        begun = set(_names_with_answers(saved))

        def is_solved(index: int) -> bool:
            if self._saved_name(index, saved) not in begun:  # this saves dealing it
                return False
            return any(attempt.solved for attempt in self.attempts(index, saved))

        return [is_solved(index) for index in range(len(self.dealers))]

    def _is_solved(self, key: str, exercise: Exercise, typed: dict[str, str]) -> bool:
        """Whether every part is done. It is marked again only if what was typed has changed."""
        if not typed:
            return False
        if key not in self._last_marked or self._last_marked[key].typed != typed:
            is_solved = all(_is_done(exercise.mark(part, typed)) for part in exercise.parts)
            self._last_marked[key] = _Marked(typed, is_solved)
        return self._last_marked[key].is_solved

    def note_mistake(self, mistake: str, key: str, part: str) -> None:
        """Record a mistake: once for each question, however often it is checked."""
        with self.file.editing() as saved:
            saved.mistakes.setdefault(mistake, {})[f"{key}/{part}"] = True

    # Where answers are saved

    def key(self, exercise: Exercise, saved: Answers | None = None) -> str:
        """The key under which this variant's answers are saved.

        A part may be added at the end of a problem. After any other change to its questions, the
        old answers are left behind, and a "+" makes a new key.
        """
        saved = saved or self.file.read()
        name = self._saved_name(self.problems.problem.index(exercise.problem), saved)
        key = f"{name}/{fingerprint(exercise.variant)}"
        asked_now = asked(exercise.problem)
        while key in saved.asked and not _start_alike(saved.asked[key], asked_now):
            key += "+"
        return key

    def _saved_name(self, index: int, saved: Answers) -> str:
        """SET/PROBLEM. A problem keeps the name that it had in a set since renamed or split."""
        problem_id = self.problems.problem[index].id
        if problem_id not in self._saved_names:
            self._saved_names[problem_id] = self._find_saved_name(index, saved)
        return self._saved_names[problem_id]

    def _find_saved_name(self, index: int, saved: Answers) -> str:
        problem_id = self.problems.problem[index].id
        own = f"{self.path.stem}/{problem_id}"
        names = _names_with_answers(saved)
        if own in names:
            return own
        for name in names:
            if name.endswith(f"/{problem_id}") and self._is_former_name(name, index, saved):
                return name
        return own

    def _is_former_name(self, name: str, index: int, saved: Answers) -> bool:
        """Whether the answers that are saved under another set's name were for this problem."""
        problem = self.problems.problem[index]
        variants = [self.exercise(index, n).variant for n in _numbers_reached(saved, name)]
        keys = [f"{name}/{fingerprint(variant)}" for variant in variants]
        answered = [key for key in keys if key in saved.answers]
        if not answered:
            return False
        if any(key in saved.asked for key in answered):
            return any(saved.asked.get(key) == asked(problem) for key in answered)
        # The oldest files do not say what was asked, so the problem must have left that set.
        set_name, _, _ = name.rpartition("/")
        return not self._is_still_in(set_name, problem)

    def _is_still_in(self, set_name: str, problem: Problem) -> bool:
        """Whether a set of that name, shipped or beside this one, has the problem's id in it."""
        for folder in (EXERCISES, self.path.parent):
            with suppress(InputError):
                problems = load_problems(folder / f"{set_name}.toml").problem
                return any(other.id == problem.id for other in problems)
        return False


class _Marked(NamedTuple):
    """What was typed in a problem's boxes, and whether it solves the problem."""

    typed: dict[str, str]
    is_solved: bool


def _seed(number: int) -> str:
    return f"practice/{number}"


def _numbers_reached(saved: Answers, name: str) -> range:
    """The number of each variant of a problem that the student has been on."""
    furthest = max(saved.variants.get(name, 0), saved.reached.get(name, 0))
    return range(furthest + 1)


def _names_with_answers(saved: Answers) -> list[str]:
    """The SET/PROBLEM of each key that has answers."""
    return [key.rpartition("/")[0] for key in saved.answers]


def _is_done(verdict: Verdict) -> bool:
    """Whether it is right. An explanation, which a person must mark, need only be written."""
    return verdict.correct or (verdict.needs_person and not verdict.remarks)


def _start_alike(one: list[str], other: list[str]) -> bool:
    """Whether the lists are equal, as far as the shorter one goes."""
    return all(a == b for a, b in zip(one, other, strict=False))


def asked(problem: Problem) -> list[str]:
    """A fingerprint of each question. Rewording leaves it alone, unless a number changes."""
    return [_fingerprint_of(question, problem) for question in problem.question]


def _fingerprint_of(question: Question, problem: Problem) -> str:
    # The defaults are left out, so that a key which a later version adds changes nothing.
    defaults = _defaults(type(question))
    keys = {key: value for key, value in question.asked().items() if value != defaults.get(key)}
    numbers = re.findall(r"\d+(?:\.\d+)?", f"{problem.text} {question.text}")
    return fingerprint([keys, numbers])


@cache
def _defaults(kind: type[Question]) -> dict[str, object]:
    return {field.name: field.default for field in msgspec.structs.fields(kind)}
