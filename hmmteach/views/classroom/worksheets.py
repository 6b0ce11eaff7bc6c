"""What `assign` writes: each student's worksheet, one page for the class, and the key."""

import hashlib
import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator

import msgspec
from markupsafe import Markup

from hmmteach.homework.classroom.assignment import Assignment, Paper
from hmmteach.homework.classroom.students import known_ids
from hmmteach.homework.problems.answers import PAGE_ENDING, Worksheet, fingerprint
from hmmteach.homework.problems.exercise import Exercise
from hmmteach.progress import with_progress
from hmmteach.views.blocks import Content
from hmmteach.views.homework import answers_page, grids, sheets
from hmmteach.views.homework.markup import joined, tag
from hmmteach.views.homework.solutions import key
from hmmteach.views.html.rendering import html_of
from hmmteach.views.html.style import asset, document
from hmmteach.views.html.tables import note

CLASS_PAGE = "class.html"
ROUNDS = 1000  # of hashing an id, so that trying every possible one is slow
INSTRUCTIONS = """\
1. Run the cell below (click it, then press Shift+Enter) to open the problems.
2. Type your answers. They are saved as you type, and you are told only whether each can be read.
3. Hand in **`{file}`**, which appears beside this notebook. The notebook itself holds no answers.
   If Jupyter runs on another computer, right-click that file in the list and choose Download.
"""
_PREVIEW = Markup(
    '<hmm-preview class="hmm-note hmm-plain"><b>This is only a preview. You cannot answer here.</b>'
    "<ol><li>Download this file, with the download link or button of the site that shows it.</li>"
    "<li>Open it from your downloads in a web browser, with JavaScript switched on.</li></ol>"
    "If your phone shows this message again, use a computer.</hmm-preview>"
)
_ENTRY = Markup(
    '<div id="hmm-entry" class="hmm-entry"><label for="hmm-id">Your student id</label>'
    '<input id="hmm-id" type="text" autocapitalize="off" autocorrect="off" spellcheck="false">'
    '<button id="hmm-enter" class="hmm-main">Open my worksheet</button></div>'
    '<div id="hmm-unknown" class="hmm-note hmm-bad" role="alert" hidden></div>'
    '<p id="hmm-whose" hidden></p>'
)
_BAR = Markup(
    '<div class="hmm-bar" hidden><div id="hmm-message" class="hmm-note hmm-plain" role="alert" '
    'hidden></div><div class="hmm-actions">'
    '<button id="hmm-download" class="hmm-main">Download answers</button>'
    '<button id="hmm-open">Open answers</button>'
    '<input id="hmm-file" type="file" aria-label="An answers file" hidden>'
    '<small id="hmm-count" class="hmm-muted"></small></div></div>'
)


def page(title: str, *content: Content) -> str:
    return document(title, tag("<h1>{}</h1>{}", title, joined(content)), sheets.style_tag())


def script(name: str, data: object) -> Markup:
    """A script of this folder, with the data that it reads from the element "hmm-data"."""
    inert = msgspec.json.encode(data).decode().replace("<!", "<\\u0021").replace("</", "<\\/")
    code = asset("homework/boxes.js") + asset(f"classroom/{name}")
    return Markup(
        f'<script id="hmm-data" type="application/json">{inert}</script>'
        f'<script type="module">{code}</script>'
    )


def handouts(assignment: Assignment) -> Iterator[tuple[str, str, bool]]:
    """Each file's name and text, and whether it is private."""
    pieces: dict[str, int] = {}  # which a class mostly shares, so its page holds each only once
    papers = []
    for paper in with_progress(assignment.papers, "Writing worksheets", len(assignment.papers)):
        sheet = assignment.worksheet(paper)
        problems, whose = _problems(sheet), tag("<p><b>{}</b></p>", paper.student)
        labels = {"owner": sheet.owner, "file": sheet.file}
        yield f"worksheets/{paper.stem}.ipynb", notebook(sheet), False
        yield f"worksheets/{paper.stem}.html", _fillable(assignment, whose, problems, labels), False
        yield f"key/{paper.stem}.html", _key(assignment, paper), True
        for problem in (problem for problem in sheet.sheets if problem.data):
            yield f"worksheets/{paper.stem}-{sheets.data_name(problem)}", problem.data, False
        cut = re.split(r'(?=<section|<tbody|<div class="hmm-(?:question|table))', str(problems))
        papers.append((paper.code, cut))
    papers.sort()  # by their codes, since the roster's order would tell whose each is
    listed = [(code, [pieces.setdefault(p, len(pieces)) for p in cut]) for code, cut in papers]
    lookup = _lookup(assignment, [code for code, _ in papers])
    naming = {"name": assignment.name, "ending": PAGE_ENDING}
    data = lookup | naming | {"papers": listed, "pieces": list(pieces)}
    yield CLASS_PAGE, _fillable(assignment, _ENTRY, Markup(), data), False
    link = '<li><a href="key/{}.html">{}</a></li>'
    links = joined(tag(link, paper.stem, paper.student) for paper in assignment.papers)
    yield "key.html", page(f"{assignment.problems.title}: key", tag("<ul>{}</ul>", links)), True


def _lookup(assignment: Assignment, codes: list[str]) -> dict[str, object]:
    """From the digest of each id that a student may know themselves by, to their paper."""
    salt, places = fingerprint(assignment.name), {code: k for k, code in enumerate(codes)}
    owners, on_platform = defaultdict(set), {}
    for paper in assignment.papers:
        student = paper.student
        known = known_ids(student)
        if student.id not in known:
            on_platform[_digest(salt, student.id)] = places[paper.code]  # which few students know
        for alias in {_plain(alias) for alias in known}:
            owners[_digest(salt, alias)].add(places[paper.code])
    ids = {digest: place for digest, place in on_platform.items() if digest not in owners}
    ids |= {digest: min(found) for digest, found in owners.items() if len(found) == 1}
    return {"salt": salt, "rounds": ROUNDS, "ids": dict(sorted(ids.items()))}


def _plain(identifier: str) -> str:
    return re.sub(
        r"^0+(?=.)", "", "".join(unicodedata.normalize("NFC", identifier).lower().split())
    )


def _digest(salt: str, identifier: str) -> str:
    digest = f"{salt}/{_plain(identifier)}".encode()
    for _ in range(ROUNDS):
        digest = hashlib.sha256(digest).digest()
    return digest[:10].hex()


def _problems(worksheet: Worksheet) -> Markup:
    return joined(
        sheets.problem(
            sheet,
            number,
            (sheets.question(p, f, grids.inputs(p, f, sheet)) for p, f in sheet.forms.items()),
        )
        for number, sheet in enumerate(worksheet.sheets, start=1)
    )


def _fillable(assignment: Assignment, whose: Markup, problems: Markup, data: object) -> str:
    return page(
        assignment.problems.title,
        answers_page.style_tag(),
        Markup(f"<style>{asset('classroom/worksheet.css')}</style>"),
        _PREVIEW,
        Markup('<div id="hmm-framed" class="hmm-note hmm-plain" hidden></div>'),
        Markup('<div id="hmm-storage" class="hmm-note hmm-bad hmm-unsaved" role="alert" hidden>'),
        Markup("</div>"),
        whose,
        tag(
            '<p>{}. {} <span class="hmm-on-screen">{}</span></p>',
            sheets.marks_text(assignment.out_of),
            f"{sheets.PRECISION} {sheets.ZEROS}",
            "Type 0.06, 3/50, 6e-2 or 0.3*0.2. When you have finished, download your answers and "
            "hand in that file.",
        ),
        sheets.markdown(assignment.problems.text),
        tag('<div id="hmm-paper">{}</div>', problems),
        _BAR,
        tag(
            '<template id="hmm-heading">{}</template>',
            answers_page.heading(assignment.problems.title, "", assignment.problems.text),
        ),
        script("worksheet.js", data),
    )


def notebook(sheet: Worksheet) -> str:
    """Written directly, since nbformat would take longer than all the rest."""
    data = msgspec.json.encode(sheet).decode()
    name = "".join(c if c.isalnum() or c == " " else f"&#{ord(c)};" for c in sheet.student)
    intro = f"# {sheet.title}\n\nFor {name}.\n\n{sheet.text}\n\n"
    code = f"from hmmteach import views  # Run this cell.\n\nviews.worksheet({data!r})"
    cells: list[dict[str, object]] = [
        {
            "cell_type": "markdown",
            "metadata": {},
            "source": intro + INSTRUCTIONS.format(file=sheet.file),
        },
        {
            "cell_type": "code",
            "metadata": {"editable": False, "deletable": False, "jupyter": {"source_hidden": True}},
            "source": code,
            "outputs": [],
            "execution_count": None,
        },
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    whole = {
        "nbformat": 4,
        "nbformat_minor": 5,
        "metadata": {"kernelspec": kernel},
        "cells": [cell | {"id": f"cell-{k}"} for k, cell in enumerate(cells)],
    }
    return json.dumps(whole, indent=1) + "\n"


def answer(exercise: Exercise, part: str) -> Markup:
    """What the key shows. A question for a person has only its model solution."""
    if exercise.parts[part].ask == "written":
        return sheets.markdown(exercise.solution(part)).html
    return html_of(key(exercise, part))


def _key(assignment: Assignment, paper: Paper) -> str:
    return page(
        f"{assignment.problems.title}: key",
        note(f"For teachers only. These are the numbers and the answers of {paper.student}."),
        *(
            sheets.problem(
                exercise.sheet,
                number,
                (
                    sheets.question(p, f, answer(exercise, p))
                    for p, f in exercise.sheet.forms.items()
                ),
            )
            for number, exercise in enumerate(assignment.exercises(paper), start=1)
        ),
    )
