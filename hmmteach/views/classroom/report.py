"""What `grade` tells people: each student's feedback, and the class report."""

import statistics
from collections import Counter
from collections.abc import Iterator

from markupsafe import Markup

from hmmteach.homework.checking.mistakes import MISTAKES
from hmmteach.homework.checking.verdict import Suspects
from hmmteach.homework.classroom.assignment import Assignment, label
from hmmteach.homework.classroom.decisions import TOTAL
from hmmteach.homework.classroom.grading import Grading
from hmmteach.homework.classroom.notices import group_alike, subjects_of
from hmmteach.homework.classroom.overrides import FILE
from hmmteach.homework.classroom.phrases import NAMED, counted
from hmmteach.homework.classroom.results import MarkedProblem, StudentResult, needs_person
from hmmteach.homework.classroom.standing import Standing
from hmmteach.homework.problems.exercise import Exercise
from hmmteach.inputs.delimited import mark_text
from hmmteach.views.blocks import Content
from hmmteach.views.classroom.worksheets import page
from hmmteach.views.drawing.chart import Chart, ticks
from hmmteach.views.drawing.scene import Scene
from hmmteach.views.drawing.svg import svg
from hmmteach.views.homework import grids, sheets
from hmmteach.views.homework.feedback import feedback, findings
from hmmteach.views.homework.markup import joined, tag
from hmmteach.views.homework.solutions import rule, solution
from hmmteach.views.html.rendering import html_of
from hmmteach.views.html.tables import folded, note, table

_BEFORE_THE_TEACHER = Markup(
    '<p class="hmm-muted">The automatic check found this, before a teacher looked:</p>'
)
_MISTAKE = '<li>{} <span class="hmm-muted">({})</span><div style="width: {}%"></div></li>'
_OTHER_NUMBERS = (
    "Your file answers a worksheet with other numbers than the one that was assigned to you. "
    "A teacher accepted it, so it is marked with the numbers that you used."
)


def feedback_page(
    assignment: Assignment,
    result: StudentResult,
    marked: list[MarkedProblem],
    solutions: bool = False,
) -> str:
    def remark(name: str) -> Markup:
        by_hand = "A teacher set this mark." if name in result.override.marks else ""
        text = " ".join(filter(None, [by_hand, result.override.comments.get(name)]))
        return note(text) if text else Markup()

    def questions(index: int, exercise: Exercise) -> Iterator[Content]:
        for part, form in exercise.sheet.forms.items():
            name, content = label(index, part), Markup()
            if marked:
                verdict = marked[index].verdicts[part]
                has_full_marks = result.override.marks.get(name, 0) >= exercise.parts[part].marks
                if has_full_marks and not verdict.correct:
                    verdict = verdict.unjudged("")  # a teacher found it right, so no box is wrong
                content = html_of(
                    grids.grid(form, exercise.sheet, grids.judged(verdict.cells, form))
                )
                if not needs_person(verdict):
                    content += feedback(verdict)
                    if not verdict.wrong:  # where it is, the feedback has the rule already
                        content += html_of(rule(verdict.rule))
                elif not has_full_marks and (found := findings(verdict)):
                    content += _BEFORE_THE_TEACHER + found
            if result.override.marks or result.override.comments:
                content += remark(name)
            if solutions:
                content += folded("Solution", solution(exercise, part))
            yield sheets.question(part, form, content, result.marks.get(name))

    exercises = [m.exercise for m in marked] or assignment.exercises(result.answered)
    is_their_own = result.answered.variants == result.paper.variants
    total = f"{mark_text(result.total or 0)} out of {mark_text(assignment.out_of)}"
    return page(
        f"{assignment.problems.title}: feedback",
        Markup("<p>{}: <b>{}</b></p>").format(result.paper.student, total),
        Markup() if is_their_own else note(_OTHER_NUMBERS),
        remark(TOTAL),
        *(sheets.problem(e.sheet, k + 1, questions(k, e)) for k, e in enumerate(exercises)),
    )


def class_report(grading: Grading) -> str:
    totals, out_of = [r.total or 0 for r in grading.with_totals], grading.assignment.out_of
    summary = _standing(grading)
    if totals:
        mean, median = (mark_text(f(totals)) for f in (statistics.fmean, statistics.median))
        summary += tag(
            "<p>Of the {} with a total, the mean is {} and the median {}, out of {}.</p>",
            counted(len(totals), "student"),
            mean,
            median,
            mark_text(out_of),
        )
    sections = {
        "To look at": _notices(grading),
        "Mistakes": _mistakes(grading),
        "Totals": svg(_histogram(totals, out_of)) if totals else "",
        "Questions": _questions(grading) if totals else "",
        "Students": _students(grading),
    }
    body = (Markup("<h2>{}</h2>{}").format(*section) for section in sections.items() if section[1])
    return page(
        f"{grading.assignment.problems.title}: class report",
        Markup('<div class="hmm-report">{}{}</div>').format(summary, joined(body)),
    )


def _standing(grading: Grading) -> Markup:
    standing = Standing.of(grading)
    summary = tag("<p><b>{}</b></p>", standing.headline())
    steps = [tag("<li>{}</li>", step) for step in standing.steps("by-hand.html", FILE)]
    if steps:
        summary += tag("<ul>{}</ul>", joined(steps))
    if any(result.by_hand for result in grading.results):
        summary += Markup('<p><a href="by-hand.html">Open the page for marking by hand</a></p>')
    return summary


def _words(content: Markup) -> Markup:
    return Markup('<div class="hmm-words">{}</div>').format(content)


def _title(suspects: Suspects) -> str:
    """Mistakes that give the same answer cannot be told apart, so they are counted together."""
    first, *others = (MISTAKES[name].title for name in suspects)
    return ", or ".join([first, *(title[0].lower() + title[1:] for title in others)])


def _mistakes(grading: Grading) -> Markup:
    """A bar for each. They are not a picture, so that a long name can wrap on a phone."""
    found, items = grading.mistakes(), []
    for suspects, count, places in found:
        share = 100 * count // found[0][1]
        words = f"{counted(count, 'student')}, in {', '.join(places)}"
        items.append(tag(_MISTAKE, _title(suspects), words, share))
    return tag('<ul class="hmm-bars">{}</ul>', joined(items)) if items else Markup()


def _notices(grading: Grading) -> Markup:
    items = []
    for group in group_alike(grading.open_notices()):
        said = tag("<b>{}</b>: {}", group[0].kind, group[0].sentence)
        subjects = subjects_of(group)
        whom = joined(tag("<div>{}</div>", subject) for subject in subjects)
        if len(subjects) > NAMED:
            whom = folded(counted(len(subjects), "student" if group[0].student else "file"), whom)
        items.append(tag('<li>{}<div class="hmm-muted">{}</div></li>', said, whom))
    return tag('<ul class="hmm-notices">{}</ul>', joined(items)) if items else Markup()


def _histogram(totals: list[float], out_of: float) -> Scene:
    counts = Counter(min(9, int(10 * total / out_of)) for total in totals)
    top = max(counts.values())
    chart = Chart(
        (0, 100),
        (0, top),
        width=460,  # so that it fits on a phone
        x_label="% of the marks",
        y_label="students",
        y_ticks=ticks(0, top, 4, True),
    )
    chart.bars([10 * tenth + 5 for tenth in counts], counts.values(), width=9)
    tenths = ", ".join(str(counts[tenth]) for tenth in range(10))
    return chart.scene(f"Students in each tenth of the marks, from the lowest: {tenths}.")


def _questions(grading: Grading) -> Markup:
    rows = []
    for index, problem in enumerate(grading.assignment.problems.problem):
        for part, question in problem.parts.items():
            name = label(index, part)
            shares = [
                r.marks[name] / question.marks for r in grading.with_totals if name in r.marks
            ]
            made = Counter(r.mistakes[name] for r in grading.with_totals if name in r.mistakes)
            commonest = [f"{_title(m)} ({count})" for m, count in made.most_common(1)]
            mean = f"{statistics.fmean(shares):.0%}" if shares else ""
            full = sum(share > 1 - 1e-9 for share in shares)
            rows.append([name, problem.title or problem.id, mean, full, "".join(commonest)])
    return _words(table(["Question", "Problem", "Mean", "Full marks", "Commonest mistake"], rows))


def _students(grading: Grading) -> Markup:
    link = Markup('<a href="feedback/{}.html">{}</a>')
    rows = (
        [
            r.paper.student.name,
            r.paper.student.id,
            _status(r),
            "" if r.total is None else link.format(r.paper.stem, mark_text(r.total)),
        ]
        for r in grading.results
    )
    return _words(table(["Name", "Id", "Status", "Total, and feedback"], rows))


def _status(result: StudentResult) -> str:
    if result.to_mark:
        return f"{result.status}, for {', '.join(result.to_mark)}"
    # Most such students only had a written answer marked, so nothing was overruled.
    return "checked by a teacher" if result.status == "overridden" else result.status
