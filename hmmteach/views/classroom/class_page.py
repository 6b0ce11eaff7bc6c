"""The data of class.html, on which each student enters their id and gets their own variant.

The page is posted to the whole class. So it has no name in it, and of each id only a hash.
"""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from hmmteach.homework.classroom.assignment import Assignment
from hmmteach.homework.classroom.students import known_ids
from hmmteach.homework.problems.answers import PAGE_ENDING, fingerprint

CLASS_PAGE = "class.html"
ROUNDS = 1000  # of hashing an id, so that trying every possible one is slow
_BEFORE_A_PIECE = re.compile(r'(?=<section|<tbody|<div class="hmm-(?:question|table))')


class CutPaper(NamedTuple):
    """A paper's HTML in pieces. A class shares most pieces, so its page has each only once."""

    code: str
    pieces: list[str]

    @staticmethod
    def of(code: str, html: str) -> "CutPaper":
        """Cut the HTML before each problem, question and table."""
        return CutPaper(code, _BEFORE_A_PIECE.split(str(html)))


def class_data(assignment: Assignment, papers: Sequence[CutPaper]) -> dict[str, object]:
    """What worksheet.js needs in order to find a student's paper and put it together."""
    papers = sorted(papers)  # by their codes, since the roster's order would tell whose each is
    piece_numbers: dict[str, int] = {}  # each different piece, numbered as it first appears
    numbered_papers = []
    for code, pieces in papers:
        numbers = [piece_numbers.setdefault(piece, len(piece_numbers)) for piece in pieces]
        numbered_papers.append((code, numbers))
    salt = fingerprint(assignment.name)
    place_by_code = {paper.code: place for place, paper in enumerate(papers)}
    return {
        "salt": salt,
        "rounds": ROUNDS,
        "ids": _places_by_hash(assignment, salt, place_by_code),
        "name": assignment.name,
        "ending": PAGE_ENDING,
        "papers": numbered_papers,
        "pieces": list(piece_numbers),
    }


def _places_by_hash(
    assignment: Assignment, salt: str, place_by_code: dict[str, int]
) -> dict[str, int]:
    """From the hash of each id that a student may enter, to the place of their paper in the list.

    An id that two students share leads nowhere. A platform's internal number, which few students
    know, gives way to another student's ordinary id.
    """
    by_known_id = defaultdict(set)
    by_internal_number = {}
    for paper in assignment.papers:
        place = place_by_code[paper.code]
        known = known_ids(paper.student)
        if paper.student.id not in known:
            by_internal_number[_hashed(salt, paper.student.id)] = place
        for identifier in set(map(_normalised, known)):
            by_known_id[_hashed(salt, identifier)].add(place)

    places = {key: place for key, place in by_internal_number.items() if key not in by_known_id}
    for key, candidates in by_known_id.items():
        if len(candidates) == 1:
            places[key] = candidates.pop()
    return dict(sorted(places.items()))  # so that the order does not follow the roster


def _normalised(identifier: str) -> str:
    """An id in lower case, without spaces or leading zeros. worksheet.js must do the same."""
    without_spaces = "".join(unicodedata.normalize("NFC", identifier).lower().split())
    return re.sub(r"^0+(?=.)", "", without_spaces)


def _hashed(salt: str, identifier: str) -> str:
    """A hash of an id that is slow to compute. worksheet.js must give the same."""
    digest = f"{salt}/{_normalised(identifier)}".encode()
    for _ in range(ROUNDS):
        digest = hashlib.sha256(digest).digest()
    return digest[:10].hex()
