"""Why something is private."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reason:
    """Why a file, or a piece of text, must not leave by default.

    Attributes
    ----------
    what
        What it is, such as "a table of marks".
    is_sure
        False if it only looks like that, so that a person must decide.
    paper
        For a worksheet and its answers: the assignment's name, and the code of the variant.
    is_of_an_archive
        Whether it is about one of the files in an archive, which may hold others.
    """

    what: str
    is_sure: bool = True
    paper: tuple[str, str] | None = None
    is_of_an_archive: bool = False

    def __str__(self) -> str:
        return f"{'is' if self.is_sure else 'may be'} {self.what}"


GRADED_SET = Reason("a problem set that does not say `practice = true`")
PRACTICE_ANSWERS = Reason("a file of practice answers")
OWN_FUNCTION = Reason("a function that a person wrote in a lesson")
OWN_WORK = (PRACTICE_ANSWERS, OWN_FUNCTION)  # which a person's zip holds, and no site does
