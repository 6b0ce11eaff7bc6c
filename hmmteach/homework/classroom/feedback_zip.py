"""The zip of feedback pages that Canvas or Moodle hands back to the students."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping

from hmmteach.homework.classroom.grading import Grading
from hmmteach.homework.classroom.phrases import some_of
from hmmteach.homework.classroom.submissions import Sender

_HOW_TO_OPEN = (
    "<!--\n\nThis is your feedback. To read it, change the name of this file to feedback.html, "
    "and then open it.\n\n-->\n"
)


def feedback_zip(pages: Mapping[Sender, str]) -> bytes:
    """Zip the pages, each under a name from which the platform knows whom to give it to."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for sender, page in pages.items():
            # Moodle skips a name that starts as a hidden file's does, and needs only the number.
            name = f"{sender.prefix.lstrip('.~')}feedback.html"
            text = page if sender.can_open_feedback else _HOW_TO_OPEN + page
            archive.writestr(zipfile.ZipInfo(name), text)
    return data.getvalue()


def misnamed_feedback(grading: Grading) -> Iterator[str]:
    """What to do for students to whom Canvas will give a page under a name that does not open."""
    by_suffix = defaultdict(list)
    for result in grading.with_totals:
        sender = grading.matching.senders.get(result.paper.student.id)
        if sender and not sender.can_open_feedback:
            by_suffix[sender.suffix].append(result.paper.student)
    for suffix, students in by_suffix.items():
        yield (
            "Canvas gives feedback the name of the file that was handed in. Tell those who handed "
            f"in a {suffix or 'plain'} file to change the name of their feedback to feedback.html, "
            "or attach their page from the folder “feedback” to a comment in SpeedGrader. "
            f"They are: {some_of(students, most=10)}."
        )
