"""The page on which a person marks what the program cannot. by_hand.js keeps what they type."""

from markupsafe import Markup

from hmmteach.homework.checking.mistakes import MISTAKES
from hmmteach.homework.checking.verdict import Verdict
from hmmteach.homework.classroom.by_hand import Ledger
from hmmteach.homework.classroom.decisions import HEADER, TOTAL
from hmmteach.homework.classroom.grading import Grading
from hmmteach.homework.classroom.overrides import FILE
from hmmteach.homework.classroom.results import Referral, StudentResult, needs_person
from hmmteach.homework.problems.exercise import Exercise
from hmmteach.inputs.delimited import mark_text
from hmmteach.notation import using
from hmmteach.views.blocks import Content, FoldedPart, Note
from hmmteach.views.classroom.key_pages import right_answer
from hmmteach.views.classroom.pages import page, script
from hmmteach.views.homework import grids, sheets
from hmmteach.views.homework.markup import joined, tag
from hmmteach.views.html.rendering import html_of

_INSTRUCTIONS = Markup(
    "<p>Type the marks, and download them. Move the file into the folder that holds "
    "<code>overrides.csv</code>, and run <code>hmmteach grade</code> again. "
    "Several people can each mark a part of this page, and download a file of their own.</p>"
    "<noscript>{}</noscript>"
).format(Note("Nothing typed here is kept. Open this file in a browser, with JavaScript.", "bad"))
_BAR = Markup(
    '<div class="hmm-bar"><div id="hmm-message" class="hmm-note hmm-plain" role="status" hidden>'
    '</div><div class="hmm-actions">'
    '<button id="hmm-download" class="hmm-main">Download marks</button>'
    '<button id="hmm-next">First unmarked</button>'
    '<small id="hmm-count" class="hmm-muted"></small></div></div>'
)
_CARD = Markup(
    '<div class="hmm-by-hand" data-student="{id}" data-question="{name}" data-answer="{answer}" '
    'data-key="{code}:{name}:{answer}" data-most="{most}" {flags}>'
    '<p class="hmm-muted">{student}</p>{content}'
    '<div class="hmm-note hmm-plain hmm-choice" hidden></div><div class="hmm-entry">'
    '<input type="text" name="mark" inputmode="decimal" autocomplete="off" value="{mark}" '
    'aria-label="Mark for {student}, {name}"> of {most} '
    '<input type="text" name="comment" autocomplete="off" value="{comment}" placeholder="Comment" '
    'aria-label="Comment for {student}, {name}"></div>{overruled}</div>'
)


def by_hand_page(grading: Grading, ledger: Ledger) -> str:
    """Every answer that needs a person, question by question, with the marks given so far."""
    sections = []
    links = []
    for name, worth in grading.assignment.worth.items():
        results = [result for result in grading.results if name in result.by_hand]
        if results:
            sections.append(_section(name, worth, results))
            links.append(tag('<a href="#{0}">{0}</a> ({1})', name, len(results)))
    contents = tag("<p>Questions: {}.</p>", Markup(", ").join(links)) if len(links) > 1 else ""
    data = {"assignment": ledger.assignment, "header": HEADER, "marks": ledger.marks}
    return page(
        f"{grading.assignment.problems.title}: to mark by hand",
        _INSTRUCTIONS,
        contents,
        tag('<div class="hmm-problem">{}</div>', joined(sections)),
        _BAR,
        script("by_hand.js", data),
    )


def _section(name: str, worth: float, results: list[StudentResult]) -> Markup:
    """One question, with a card for each of these students. `name` is such as "Q2b"."""
    first = results[0].by_hand[name]
    variants = (result.by_hand[name].exercise.variant for result in results)
    is_same_for_all = all(variant == first.exercise.variant for variant in variants)
    with using(first.exercise.notation):
        content = [tag('<h2 id="{0}">{0}: {1}</h2>', name, first.exercise.sheet.title)]
        if is_same_for_all:
            content.append(_question_and_key(first.exercise, first.part))
        content += [_card(result, name, worth, asked_above=is_same_for_all) for result in results]
        return joined(content)


def _question_and_key(exercise: Exercise, part: str) -> Markup:
    """The problem's text and numbers, the wording of this part, and its key if it has one."""
    sheet = exercise.sheet
    content = [sheets.markdown(sheet.text), sheets.given(sheet), sheets.prompt(sheet.forms[part])]
    key = html_of(right_answer(exercise, part))
    if key:
        content.append(tag('<div class="hmm-hint"><b>Key</b>{}</div>', key))
    return joined(content)


def _card(result: StudentResult, name: str, worth: float, asked_above: bool) -> Markup:
    """One student's answer to one question, with the boxes for a mark and a comment."""
    referral = result.by_hand[name]
    content: list[Content] = []
    if not asked_above:
        content.append(
            FoldedPart(
                "Their question, and its key", _question_and_key(referral.exercise, referral.part)
            )
        )
    content += [_typed_answer(referral, referral.part), _findings(referral.verdict, worth)]
    if len(referral.verdicts) > 1:
        content.append(FoldedPart("Their other parts of this problem", _other_parts(referral)))

    # The boxes hold only what was given by hand, so that no override is ever copied into it.
    decisions = result.override.by_hand.get(name, [])
    # Several decisions disagree with each other. One that names no answer holds for any.
    is_for_this_answer = len(decisions) == 1 and decisions[0].answer in ("", referral.fingerprint)
    still_counts = is_for_this_answer and not result.is_outdated_by_hand(name)
    return _CARD.format(
        student=result.paper.student,
        id=result.paper.student.id,
        code=result.paper.code,
        name=name,
        answer=referral.fingerprint,
        most=mark_text(worth),
        flags=_flags(result, name),
        content=joined(content),
        mark=decisions[0].mark if still_counts else "",
        comment=decisions[0].comment if still_counts else "",
        overruled=_notes_on_overrides(result, name),
    )


def _typed_answer(referral: Referral, part: str) -> Markup:
    """The boxes of one part, with what the student typed in them."""
    sheet = referral.exercise.sheet
    form = sheet.forms[part]
    return html_of(grids.grid(form, sheet, grids.judged(referral.verdicts[part].cells, form)))


def _other_parts(referral: Referral) -> Markup:
    """The student's answers to the rest of the problem, from which this one may follow."""
    return joined(
        sheets.question(part, form, _typed_answer(referral, part))
        for part, form in referral.exercise.sheet.forms.items()
        if part != referral.part
    )


def _findings(verdict: Verdict, worth: float) -> Markup:
    """What the program found in the answer, and the marks that it is sure of."""
    said: list[Content] = [
        Note(f"“{cell.typed[:40]}”. {cell.note}") for cell in verdict.unreadable[:3]
    ]
    said += [sheets.markdown(remark) for remark in verdict.remarks]
    if verdict.mistake:
        said.append(tag("<p>It fits a usual mistake: {}.</p>", MISTAKES[verdict.mistake].title))
    credit = mark_text(verdict.credit * worth)
    if not needs_person(verdict):
        said.append(tag("<p>With no mark here, the program gives {}.</p>", credit))
    elif verdict.credit:
        said.append(tag("<p>Certain so far: {}.</p>", credit))
    return joined(said)


def _flags(result: StudentResult, name: str) -> Markup:
    """The attributes of a card that tell the script and the stylesheet about its state."""
    override = result.override
    flags = {
        "data-outdated": result.is_outdated_by_hand(name),
        "data-overruled": name in override.final_marks,
        "data-comment-overruled": name in override.final_comments,
        "data-optional": TOTAL in override.marks or not needs_person(result.by_hand[name].verdict),
    }
    return Markup(" ".join(flag for flag, holds in flags.items() if holds))


def _notes_on_overrides(result: StudentResult, name: str) -> Markup:
    """Notes on whatever in overrides.csv overrules a mark or a comment on this card."""
    override = result.override
    sentences = []
    if name in override.final_marks:
        mark = mark_text(override.final_marks[name])
        sentences.append(f"{FILE} gives {mark} for this question, so a mark here does not count.")
        if name in result.outdated:
            sentences.append(
                "That row is outdated. Delete it, or confirm it as attention.csv says."
            )
    if name in override.final_comments:
        comment = override.final_comments[name]
        sentences.append(f"The student sees the comment in {FILE}, and not one here: “{comment}”")
    if TOTAL in override.marks:
        total = mark_text(override.marks[TOTAL])
        sentences.append(f"An override sets the total to {total}, whatever the mark here is.")
    return joined(map(Note, sentences))
