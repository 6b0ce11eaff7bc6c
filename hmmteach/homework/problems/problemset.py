"""Problem sets, as TOML files."""

import re
from collections import Counter
from pathlib import Path
from string import ascii_lowercase
from typing import Annotated, Any, Literal, TypeAlias, get_args

import msgspec

from hmmteach.errors import InputError
from hmmteach.homework.checking.tolerance import read_tolerance
from hmmteach.homework.questions import decoding, inference, learning, proofs, statements
from hmmteach.homework.questions.question import Question
from hmmteach.homework.questions.sheet import SHEET_FORMAT
from hmmteach.inputs.files import PathLike, naming, parse_toml, read_text
from hmmteach.notation import NotationLike, get_notation
from hmmteach.notation.numerals import log_base

FORMAT = 1
MAX_BYTES = 1_000_000
MAX_LENGTH = 100  # observations
MAX_DATA = 50_000  # observations in a file

AnyQuestion: TypeAlias = (
    inference.ForwardQuestion
    | inference.BackwardQuestion
    | decoding.ViterbiQuestion
    | decoding.SilentCellsQuestion
    | inference.EmissionsQuestion
    | inference.LikelihoodQuestion
    | inference.LogLikelihoodQuestion
    | inference.FilteredQuestion
    | inference.ScaleFactorsQuestion
    | inference.PredictedQuestion
    | inference.StationaryQuestion
    | inference.PosteriorQuestion
    | inference.PairsQuestion
    | decoding.PathProbabilityQuestion
    | decoding.LogOddsQuestion
    | decoding.BestProbabilityQuestion
    | decoding.PointersQuestion
    | decoding.BestPathQuestion
    | decoding.BestStatesQuestion
    | learning.ModelQuestion
    | learning.UpdateQuestion
    | learning.CountQuestion
    | statements.FormulaQuestion
    | statements.ChoiceQuestion
    | statements.WrittenQuestion
    | statements.ClaimQuestion
    | proofs.ProofQuestion
    | statements.ChannelEmissionQuestion
    | statements.ChannelPredictionQuestion
    | statements.ChannelFilterQuestion
)
ASKS = [str(kind.__struct_config__.tag) for kind in get_args(AnyQuestion)]
Labels: TypeAlias = str | list[str | int | float]
Length: TypeAlias = Annotated[int, msgspec.Meta(ge=1)]
Table: TypeAlias = Literal["initial", "prior", "transition", "emission", "end"]
TABLES = get_args(Table)
_LABELLED = {"state", "states", "symbol", "symbols", "observations", "sequences", "path", "paths"}


class Problem(msgspec.Struct, forbid_unknown_fields=True, kw_only=True, dict=True):
    id: Annotated[str, msgspec.Meta(pattern=r"^[\w-]{1,60}$")]
    title: str = ""
    level: Literal["", "warm-up", "standard", "hard"] = ""
    text: str = ""
    notation: str | dict[str, Any] | None = None  # that it is written in
    parameters: dict[str, Annotated[list[float | str], msgspec.Meta(min_length=1)]] = {}
    model: str | dict[str, Any] | None = None
    show: list[Table] | None = None
    observations: Labels | None = None
    length: Length | Annotated[list[Length], msgspec.Meta(min_length=1, max_length=30)] | None = (
        None
    )
    path: Labels | None = None
    sequences: Annotated[list[Labels], msgspec.Meta(max_length=30)] = []
    paths: list[Labels] = []
    data: bool = False
    tolerance: str | float | None = None  # in place of the set's
    question: Annotated[list[AnyQuestion], msgspec.Meta(min_length=1, max_length=26)]

    def __post_init__(self) -> None:
        """What it takes from its set."""
        self.preface, self.has_own_notation = "", False
        self.shown_in: NotationLike = None
        self.sheet_format = SHEET_FORMAT

    @property
    def parts(self) -> dict[str, Question]:
        return dict(zip(ascii_lowercase, self.question, strict=False))

    def leaves_out(self, table: Table) -> bool:
        """Does its model lack this table, as a model that is only counted from may?"""
        return isinstance(self.model, dict) and table not in map(str.lower, self.model)


class ProblemSet(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    format: int = FORMAT
    title: str = ""
    text: str = ""
    notation: str | dict[str, Any] | None = None
    tolerance: str | float | None = None  # in place of the rule
    practice: bool = False  # it is never graded, so a site may show its solutions
    problem: Annotated[list[Problem], msgspec.Meta(min_length=1, max_length=100)]


def load_problems(path: PathLike, notation: NotationLike = None) -> ProblemSet:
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
        To show it in. This never changes what is asked.
    folder : path
        Where to find a notation's file that the set names.
    written_in : optional
        In place of the notation that the set names, whose file may be gone.
    """
    table = _lower_keys(parse_toml(text), depth=2)
    if str(version := table.get("format", FORMAT)) != str(FORMAT):
        raise InputError(f"the file has format {version!r}, which needs a newer hmmteach.")
    try:
        problems = msgspec.convert(table, ProblemSet, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(_in_plain_words(str(error))) from None
    [(commonest, count)] = Counter(p.id.casefold() for p in problems.problem).most_common(1)
    if count > 1:
        raise InputError(f"{count} problems have the id {commonest!r}.")
    shown, written = get_notation(notation).settings if notation else None, problems.notation
    if isinstance(written, str) and written.lower().endswith(".toml"):
        written = str(Path(folder, written))
    if written_in or written:
        written = get_notation(written_in or written).settings
    problems.title, problems.notation = problems.title or name, shown or written
    of_the_set = problems.notation and get_notation(problems.notation)
    if problems.tolerance is not None:
        read_tolerance(problems.tolerance)
    for problem in problems.problem:
        _check_backslashes(problem)
        problem.preface = problems.text
        if problem.tolerance is None:
            problem.tolerance = problems.tolerance
        with naming(f"problem {problem.id!r}"):
            _settle_notation(problem, written, shown)
        problem.has_own_notation = problem.shown_in not in (None, of_the_set)
    return problems


def _settle_notation(problem: Problem, written: Any, shown: Any) -> None:
    """Turn each time that the author wrote into an index, from 0."""
    if isinstance(problem.notation, str) and problem.notation.lower().endswith(".toml"):
        raise InputError("only a whole set can take its notation from a file.")
    problem.notation = get_notation(problem.notation).settings if problem.notation else written
    own = get_notation(problem.notation or "koski")
    # A claim is shown as it is read.
    has_claim = any(getattr(q, "claim", "") or getattr(q, "proof", "") for q in problem.question)
    problem.shown_in = get_notation(shown) if shown and not has_claim else own
    if not (has_claim or shown or problem.notation):
        problem.shown_in = None  # whichever is in use
    for k, question in enumerate(problem.question):
        if (n := getattr(question, "n", None)) is not None:
            problem.question[k] = msgspec.structs.replace(question, n=own.index(n))


def _lower_keys(table: dict[str, Any], depth: int) -> dict[str, Any]:
    """Fold the case of the format's own keys. A parameter's name is the lecturer's, and stays."""
    aliases = {} if depth else dict.fromkeys(("t", "i", "time"), "n")
    folded = {aliases.get(key.lower(), key.lower()): value for key, value in table.items()}
    if len(folded) < len(table):
        raise InputError("a key is given twice, in different letter case or by another name.")
    for key in ("ask", "level", "table", "of", "method", "along", "unvisited"):
        if isinstance(folded.get(key), str):
            folded[key] = folded[key].strip().lower()
    for keys in (folded, folded.get("model")):
        for key in keys.keys() & _LABELLED if isinstance(keys, dict) else ():
            keys[key] = _as_words(keys[key])  # type: ignore[index]
    if "base" in folded:
        folded["base"] = log_base(folded["base"])
    for key in ("problem", "question"):
        if depth and isinstance(items := folded.get(key), list):
            folded[key] = [_lower_keys(x, depth - 1) if isinstance(x, dict) else x for x in items]
    return folded


def _as_words(labels: Any) -> Any:
    """TOML's true and false, where they are names."""
    if isinstance(labels, list):
        return list(map(_as_words, labels))
    return str(labels).lower() if isinstance(labels, bool) else labels


def _in_plain_words(message: str) -> str:
    cause, _, path = message.partition(" - at `$.")
    counted = re.sub(r"\[(\d+)\]", lambda index: f" {int(index[1]) + 1}", path.rstrip("`"))
    choices = f" Choose from {', '.join(ASKS)}." if path.endswith(".ask`") else ""
    if "unknown field `tolerance`" in cause:
        cause = "only a question that asks for numbers has a tolerance"
    if "regex" in cause:
        cause = "an id has up to 60 letters, digits, hyphens and underscores"
    return f"{counted.replace('.', ', ') or 'the top of the file'}: {cause}.{choices}"


def _check_backslashes(problem: Problem) -> None:
    r"""In double quotes, TOML silently reads \beta as a backspace and \frac as a form feed."""
    texts = [problem.text, *(t for q in problem.question for t in _texts(q))]
    if any(re.search(r"[\x08\x0c]|\t(?:imes|heta|ext|o\b)|\r(?:ho|ight)", t) for t in texts):
        raise InputError(
            f"problem {problem.id!r}: a backslash in double quotes has become a control "
            "character. Put text that holds TeX in single quotes: '…' or '''…'''."
        )


def _texts(question: Question) -> list[str]:
    listed = (getattr(question, key, ()) for key in ("hints", "options", "why"))
    return [question.text, question.solution, *(text for texts in listed for text in texts)]
