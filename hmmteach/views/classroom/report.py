"""The teacher's report on a marked class."""

import statistics
from collections import Counter

from markupsafe import Markup

from hmmteach.homework.checking.mistakes import MISTAKES
from hmmteach.homework.checking.verdict import Suspects
from hmmteach.homework.classroom.assignment import label
from hmmteach.homework.classroom.grading import Grading
from hmmteach.homework.classroom.notices import group_alike, subjects_of
from hmmteach.homework.classroom.overrides import FILE
from hmmteach.homework.classroom.phrases import NAMED, counted
from hmmteach.homework.classroom.results import StudentResult
from hmmteach.homework.classroom.standing import Standing
from hmmteach.inputs.delimited import mark_text
from hmmteach.views.blocks import Content, FoldedPart, Section, Table
from hmmteach.views.classroom.pages import page
from hmmteach.views.drawing.chart import Chart, ticks
from hmmteach.views.drawing.scene import Scene
from hmmteach.views.homework.markup import joined, tag

_MISTAKE = '<li>{} <span class="hmm-muted">({})</span><div style="width: {}%"></div></li>'


def class_report(grading: Grading) -> str:
    """The page report.html. A section that would be empty is left out."""
    totals = [result.total or 0 for result in grading.with_totals]
    out_of = grading.assignment.out_of
    content: list[Content] = [_standing(grading)]
    sections: dict[str, Content] = {"To look at": _notices(grading), "Mistakes": _mistakes(grading)}
    if totals:
        content.append(_averages(totals, out_of))
        sections["Totals"] = _histogram(totals, out_of)
        sections["Questions"] = _questions(grading)
    sections["Students"] = _students(grading)
    for title, section in sections.items():
        if section:
            content += [tag("<h2>{}</h2>", title), section]
    title = f"{grading.assignment.problems.title}: class report"
    return page(title, Section(*content, css="hmm-report"))


def _averages(totals: list[float], out_of: float) -> Markup:
    return tag(
        "<p>Of the {} with a total, the mean is {} and the median {}, out of {}.</p>",
        counted(len(totals), "student"),
        mark_text(statistics.fmean(totals)),
        mark_text(statistics.median(totals)),
        mark_text(out_of),
    )


def _standing(grading: Grading) -> Markup:
    """How many students are finished, and the steps that are left."""
    standing = Standing.of(grading)
    summary = tag("<p><b>{}</b></p>", standing.headline())
    steps = [tag("<li>{}</li>", step) for step in standing.steps("by-hand.html", FILE)]
    if steps:
        summary += tag("<ul>{}</ul>", joined(steps))
    if any(result.by_hand for result in grading.results):
        summary += Markup('<p><a href="by-hand.html">Open the page for marking by hand</a></p>')
    return summary


def _mistake_title(suspects: Suspects) -> str:
    """The title of a mistake, or "A, or b" for several that give the same answer."""
    first, *others = (MISTAKES[name].title for name in suspects)
    return ", or ".join([first, *(title[0].lower() + title[1:] for title in others)])


def _mistakes(grading: Grading) -> Markup:
    """A bar for each mistake. The bars are HTML, so that a long name can wrap on a phone."""
    mistakes = grading.mistakes()
    if not mistakes:
        return Markup()
    most_students = mistakes[0].students
    bars = []
    for mistake in mistakes:
        percent = 100 * mistake.students // most_students
        where = f"{counted(mistake.students, 'student')}, in {', '.join(mistake.questions)}"
        bars.append(tag(_MISTAKE, _mistake_title(mistake.suspects), where, percent))
    return tag('<ul class="hmm-bars">{}</ul>', joined(bars))


def _notices(grading: Grading) -> Markup:
    """Each open notice once, with the students or files that it is about. A long list is folded."""
    items = []
    for group in group_alike(grading.open_notices()):
        said = tag("<b>{}</b>: {}", group[0].kind, group[0].sentence)
        subjects = subjects_of(group)
        whom: Content = joined(tag("<div>{}</div>", subject) for subject in subjects)
        if len(subjects) > NAMED:
            noun = "student" if group[0].student else "file"
            whom = FoldedPart(counted(len(subjects), noun), whom)
        items.append(tag('<li>{}<div class="hmm-muted">{}</div></li>', said, whom))
    return tag('<ul class="hmm-notices">{}</ul>', joined(items)) if items else Markup()


def _histogram(totals: list[float], out_of: float) -> Scene:
    """How many students have a total in each tenth of the marks. Full marks are in the last."""
    counts = Counter(min(9, int(10 * total / out_of)) for total in totals)
    top = max(counts.values())
    chart = Chart(
        (0, 100),
        (0, top),
        width=460,  # so that it fits on a phone
        x_label="% of the marks",
        y_label="students",
        y_ticks=ticks(0, top, most=4, whole=True),
    )
    chart.bars([10 * tenth + 5 for tenth in counts], counts.values(), width=9)
    tenths = ", ".join(str(counts[tenth]) for tenth in range(10))
    return chart.scene(f"Students in each tenth of the marks, from the lowest: {tenths}.")


def _questions(grading: Grading) -> Content:
    """A table of how the students with a total did in each question."""
    results = grading.with_totals
    rows = []
    for index, problem in enumerate(grading.assignment.problems.problem):
        for part, question in problem.parts.items():
            name = label(index, part)
            shares = [r.marks[name] / question.marks for r in results if name in r.marks]
            mean = f"{statistics.fmean(shares):.0%}" if shares else ""
            full_marks = len([share for share in shares if share > 1 - 1e-9])
            commonest = _commonest_mistake(results, name)
            rows.append([name, problem.title or problem.id, mean, full_marks, commonest])
    header = ["Question", "Problem", "Mean", "Full marks", "Commonest mistake"]
    return Section(Table(header, rows), css="hmm-words")


def _commonest_mistake(results: list[StudentResult], name: str) -> str:
    """The title and the count of the commonest mistake in one question, or "" if none was made."""
    counts = Counter(result.mistakes[name] for result in results if name in result.mistakes)
    if not counts:
        return ""
    [(suspects, count)] = counts.most_common(1)
    return f"{_mistake_title(suspects)} ({count})"


def _students(grading: Grading) -> Content:
    """A table of the students, in which each total links to that student's feedback."""
    rows = []
    for result in grading.results:
        paper = result.paper
        link = Markup()
        if result.total is not None:
            link = tag('<a href="feedback/{}.html">{}</a>', paper.stem, mark_text(result.total))
        rows.append([paper.student.name, paper.student.id, _status(result), link])
    return Section(Table(["Name", "Id", "Status", "Total, and feedback"], rows), css="hmm-words")


def _status(result: StudentResult) -> str:
    """A student's status in the report's words, with any questions that wait for a person."""
    if result.to_mark:
        return f"{result.status}, for {', '.join(result.to_mark)}"
    # Most such students only had a written answer marked, so nothing was overruled.
    return "checked by a teacher" if result.status == "overridden" else result.status
