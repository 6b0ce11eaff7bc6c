"""Problem sets, as TOML files."""

import re
from collections import Counter
from pathlib import Path
from string import ascii_lowercase
from typing import Annotated, Any, Literal, TypeAlias, get_args

import msgspec

from hmmteach.errors import InputError
from hmmteach.homework.checking.tolerance import read_tolerance
from hmmteach.homework.problems.spelling import with_standard_spelling
from hmmteach.homework.questions import (
    channel,
    choices,
    claims,
    counting,
    decoding,
    filtering,
    formulas,
    learning,
    likelihood,
    model_tables,
    path_scores,
    prediction,
    proofs,
    smoothing,
    trellises,
    written,
)
from hmmteach.homework.questions.question import Question
from hmmteach.homework.questions.sheet import SHEET_FORMAT
from hmmteach.inputs.files import PathLike, naming, parse_toml, read_text
from hmmteach.notation import NotationLike, get_notation

FORMAT = 1
MAX_BYTES = 1_000_000
MAX_LENGTH = 100  # observations
MAX_DATA = 50_000  # observations in a file

AnyQuestion: TypeAlias = (
    trellises.ForwardQuestion
    | trellises.BackwardQuestion
    | trellises.ViterbiQuestion
    | trellises.SilentCellsQuestion
    | trellises.EmissionsQuestion
    | likelihood.LikelihoodQuestion
    | likelihood.LogLikelihoodQuestion
    | filtering.FilteredQuestion
    | filtering.ScaleFactorsQuestion
    | prediction.PredictedQuestion
    | prediction.StationaryQuestion
    | smoothing.PosteriorQuestion
    | smoothing.PairsQuestion
    | path_scores.PathProbabilityQuestion
    | path_scores.LogOddsQuestion
    | decoding.BestProbabilityQuestion
    | decoding.PointersQuestion
    | decoding.BestPathQuestion
    | decoding.BestStatesQuestion
    | model_tables.ModelQuestion
    | learning.UpdateQuestion
    | counting.CountQuestion
    | formulas.FormulaQuestion
    | choices.ChoiceQuestion
    | written.WrittenQuestion
    | claims.ClaimQuestion
    | proofs.ProofQuestion
    | channel.ChannelEmissionQuestion
    | channel.ChannelPredictionQuestion
    | channel.ChannelFilterQuestion
)
ASKS = [str(kind.__struct_config__.tag) for kind in get_args(AnyQuestion)]
Labels: TypeAlias = str | list[str | int | float]
# An observation of several features is a list of its own.
Observations: TypeAlias = str | list[str | int | float | list[str | int | float]]
Length: TypeAlias = Annotated[int, msgspec.Meta(ge=1)]
Lengths: TypeAlias = Annotated[list[Length], msgspec.Meta(min_length=1, max_length=30)]
TableName: TypeAlias = Literal["initial", "prior", "transition", "emission", "end"]
TABLES = get_args(TableName)

# What is left of \beta, \frac, \times, \rho and the like, once TOML has read the backslash.
_SPOILT_TEX = re.compile(r"[\x08\x0c]|\t(?:imes|heta|ext|o\b)|\r(?:ho|ight)")


class Problem(msgspec.Struct, forbid_unknown_fields=True, kw_only=True, dict=True):
    """One `[[problem]]` of a set. Its fields are its keys: see docs/problem-sets.md."""

    id: Annotated[str, msgspec.Meta(pattern=r"^[\w-]{1,60}$")]
    title: str = ""
    level: Literal["", "warm-up", "standard", "hard"] = ""
    text: str = ""
    notation: str | dict[str, Any] | None = None  # the one that it is written in
    parameters: dict[str, Annotated[list[float | str], msgspec.Meta(min_length=1)]] = {}
    model: str | dict[str, Any] | None = None
    show: list[TableName] | None = None
    observations: Observations | None = None
    length: Length | Lengths | None = None
    path: Labels | None = None
    sequences: Annotated[list[Observations], msgspec.Meta(max_length=30)] = []
    paths: list[Labels] = []
    data: bool = False
    tolerance: str | float | None = None  # in place of the set's
    question: Annotated[list[AnyQuestion], msgspec.Meta(min_length=1, max_length=26)]

    def __post_init__(self) -> None:
        """Add the attributes that are not keys, which its set or its assignment fills in."""
        self.preface = ""  # the text of the set
        self.shown_in: NotationLike = None  # None is whichever notation is in use
        self.has_own_notation = False  # it is shown in another notation than the rest of the set
        self.sheet_format = SHEET_FORMAT

    @property
    def parts(self) -> dict[str, Question]:
        """The questions by their letters: a, b, …."""
        return dict(zip(ascii_lowercase, self.question, strict=False))

    def leaves_out(self, table: TableName) -> bool:
        """Whether its model lacks this table, as a model that is only counted from may."""
        return isinstance(self.model, dict) and table not in map(str.lower, self.model)


class ProblemSet(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    """A whole file of problems. Its fields are the keys at the top of the file."""

    format: int = FORMAT
    title: str = ""
    text: str = ""
    notation: str | dict[str, Any] | None = None
    tolerance: str | float | None = None  # in place of the rule
    practice: bool = False  # it is never graded, so a site may show its solutions
    problem: Annotated[list[Problem], msgspec.Meta(min_length=1, max_length=100)]


def load_problems(path: PathLike, notation: NotationLike = None) -> ProblemSet:
    """Read a problem set's file, to be shown in this notation or else in its own."""
    text = read_text(path, MAX_BYTES)
    with naming(path):
        return parse_problems(text, Path(path).stem, notation, Path(path).parent)


def parse_problems(
    text: str,
    name: str,
    notation: NotationLike = None,
    folder: PathLike = ".",
    *,
    written_in: NotationLike = None,
) -> ProblemSet:
    """Read a problem set.

    Parameters
    ----------
    text : str
        The TOML.
    name : str
        The title, if it has none.
    notation : optional
        The one to show it in. This never changes what is asked.
    folder : path
        Where to find a notation's file that the set names.
    written_in : optional
        In place of the notation that the set names, whose file may be gone.
    """
    problems = _converted(with_standard_spelling(parse_toml(text)))
    [(commonest, count)] = Counter(p.id.casefold() for p in problems.problem).most_common(1)
    if count > 1:
        raise InputError(f"{count} problems have the id {commonest!r}.")
    problems.title = problems.title or name

    # A set is read in the notation that it is `written` in, and may be `shown` in another.
    shown = _settings_of(notation)
    named = problems.notation
    if _names_a_file(named):
        named = str(Path(folder, str(named)))
    written = _settings_of(written_in or named)
    problems.notation = shown or written
    notation_of_the_set = get_notation(problems.notation) if problems.notation else None
    if problems.tolerance is not None:
        read_tolerance(problems.tolerance)  # raises if it cannot be read

    for problem in problems.problem:
        _check_backslashes(problem)
        problem.preface = problems.text
        if problem.tolerance is None:
            problem.tolerance = problems.tolerance
        with naming(f"problem {problem.id!r}"):
            _settle_notation(problem, written, shown)
            _count_times_from_zero(problem)
        problem.has_own_notation = problem.shown_in not in (None, notation_of_the_set)
    return problems


def _converted(table: dict[str, Any]) -> ProblemSet:
    """The set that a parsed TOML file describes, with the type of every key checked."""
    version = table.get("format", FORMAT)
    if str(version) != str(FORMAT):
        raise InputError(f"the file has format {version!r}, which needs a newer hmmteach.")
    try:
        return msgspec.convert(table, ProblemSet, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(_in_plain_words(str(error))) from None


def _in_plain_words(message: str) -> str:
    """Reword an error of msgspec's: its `$.problem[0].id` becomes "problem 1, id"."""
    cause, _, path = message.partition(" - at `$.")
    path = path.rstrip("`")
    counted_from_one = re.sub(r"\[(\d+)\]", lambda index: f" {int(index[1]) + 1}", path)
    place = counted_from_one.replace(".", ", ") or "the top of the file"
    if "unknown field `tolerance`" in cause:
        cause = "only a question that asks for numbers has a tolerance"
    if "regex" in cause:
        cause = "an id has up to 60 letters, digits, hyphens and underscores"
    choices = f" Choose from {', '.join(ASKS)}." if path.endswith(".ask") else ""
    return f"{place}: {cause}.{choices}"


def _settings_of(notation: NotationLike) -> dict[str, Any] | None:
    return get_notation(notation).settings if notation else None


def _names_a_file(notation: object) -> bool:
    return isinstance(notation, str) and notation.lower().endswith(".toml")


def _settle_notation(
    problem: Problem, written: dict[str, Any] | None, shown: dict[str, Any] | None
) -> None:
    """Decide in which notation a problem is read and shown, given those of its set."""
    if _names_a_file(problem.notation):
        raise InputError("only a whole set can take its notation from a file.")
    problem.notation = _settings_of(problem.notation) if problem.notation else written
    # A claim is the author's own text, so it must be shown in the notation that it is read in.
    has_claim = any(getattr(q, "claim", "") or getattr(q, "proof", "") for q in problem.question)
    if shown and not has_claim:
        problem.shown_in = get_notation(shown)
    elif has_claim or problem.notation:
        problem.shown_in = get_notation(problem.notation or "koski")


def _count_times_from_zero(problem: Problem) -> None:
    """Turn each time `n` that the author wrote into an index. Some books count from 1."""
    written_in = get_notation(problem.notation or "koski")
    for k, question in enumerate(problem.question):
        n = getattr(question, "n", None)
        if n is not None:
            problem.question[k] = msgspec.structs.replace(question, n=written_in.index(n))


def _check_backslashes(problem: Problem) -> None:
    r"""In double quotes, TOML silently reads \beta as a backspace and \frac as a form feed."""
    texts = [problem.text]
    for question in problem.question:
        texts += [question.text, question.solution, *question.hints]
        texts += [*getattr(question, "options", ()), *getattr(question, "why", ())]
    if any(_SPOILT_TEX.search(text) for text in texts):
        raise InputError(
            f"problem {problem.id!r}: a backslash in double quotes has become a control "
            "character. Put text that holds TeX in single quotes: '…' or '''…'''."
        )
