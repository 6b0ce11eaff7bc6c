"""Questions that ask for a table of a model: from a story, by counting, or by Baum-Welch."""

from dataclasses import replace
from decimal import Decimal
from typing import Annotated, Any, Literal, cast

import msgspec
import numpy as np

from hmmteach.core import best_paths, viterbi_steps
from hmmteach.errors import InputError
from hmmteach.homework.checking.by_program import ByProgram
from hmmteach.homework.checking.decimals import ONE, UNDEFINED, ZERO, decimals, written
from hmmteach.homework.checking.grids import Grid
from hmmteach.homework.checking.miscounts import with_one_miscount
from hmmteach.homework.checking.tolerance import Precision, Tolerance
from hmmteach.homework.checking.verdict import Rows, Verdict, number_entries, values_in
from hmmteach.homework.checking.working import Own, Working, family_table
from hmmteach.homework.questions.decoding import BestPathQuestion, best_path
from hmmteach.homework.questions.inference import PairsQuestion, PosteriorQuestion
from hmmteach.homework.questions.numeric import NumericQuestion
from hmmteach.homework.questions.question import Case, Question
from hmmteach.homework.questions.routes import fractions
from hmmteach.homework.questions.sheet import Form
from hmmteach.inputs.numbers import Array
from hmmteach.notation import formula, get_notation

_NO_SUBTRACTING = r"Do not take a small $\gamma_n(j)$ as 1 minus the others: it loses its figures."
_EVERY_COUNT = (
    "This may be right work with the pseudocount added to every count. Many books do that, and the "
    "sheet may not have said which counts the model allows."
)
# Shares of the observations' standard deviation: the most that the rule may accept of a fitted
# parameter, and what is accepted in its place.
HIDDEN_SPREAD, OF_THE_SPREAD = 0.2, 0.05

_LETTERS = {"initial": r"\pi", "transition": "A", "emission": "B", "end": r"\mathrm{end}"}


class TableQuestion(NumericQuestion, frozen=True, kw_only=True):
    table: Literal["initial", "transition", "emission", "end"]

    def grid(self, case: Case, prompt: str, name: str, states: tuple[str, ...]) -> Form:
        family = case.chain.given.family
        if self.table == "end" and not case.has_end:
            raise InputError("the model has no end probabilities.")
        if self.table == "emission" and family:
            prompt = prompt.replace("NAME", "the parameters of each state's distribution")
            return Form(prompt, "", case.states, tuple(family.parameters))
        prompt = prompt.replace("NAME", f"${name}$")
        if self.table in ("initial", "end"):
            return Form(prompt, name, ("",), states)
        if self.table == "emission":
            return Form(prompt, name, case.states, case.symbols)
        return Form(prompt, name, states, states)

    def topics(self) -> list[str]:
        return [self.ask, f"{self.ask}:{self.table}"]


class ModelQuestion(TableQuestion, frozen=True, kw_only=True):
    """The table is left off the sheet, so the problem's text must tell it."""

    takes_data = True
    rests_on_model = False
    idea = "Take one state at a time. Its row says what happens next, or what it emits."

    def form(self, case: Case) -> Form:
        if self.table not in case.tables:
            raise InputError(f"the model has no {self.table}.")
        rows = " A row is the state that is left." * (self.table == "transition")
        states = tuple(case.tables["states"])
        return self.grid(case, f"Write down NAME.{rows}", _LETTERS[self.table], states)

    def values(self, case: Case, work: Working) -> Array:
        if self.table == "emission":
            family = work.given.family
            return family_table(family) if family else work.model.emission
        if case.tables.get("silent") or case.is_data:  # as it was given, before any folding
            return np.asarray(fractions(np.atleast_2d(case.tables[self.table])))
        return np.atleast_2d(work.model.parameters[self.table])

    def columns_worked(self, case: Case) -> list[float]:
        return [0] * len(self.form(case).rows)

    def own(self, case: Case, rows: Rows) -> Own:
        own = self.own_numbers(rows)
        if self.table not in case.chain.given.parameters:  # a family's parameters
            return {}
        if case.routes and self.table != "emission":  # the working has no silent states
            return {}
        return {("model", self.table): own}


class EstimateQuestion(TableQuestion, frozen=True, kw_only=True):
    """Several sequences are counted together, unless it names one."""

    pseudocount: Annotated[float, msgspec.Meta(ge=0, le=1000)] = 0
    takes_data = for_each = is_distribution = True

    def precision(self, case: Case) -> Precision:
        precision = super().precision(case)
        if self.table != "emission" or not case.work.given.family or case.is_data:
            return precision
        precision = replace(precision, is_probability=False)
        if tolerance := self.by_the_spread(case):
            return replace(precision, stated=tolerance)
        # A mean near 0 is a small difference of large terms, and has the errors of those.
        size = np.nanmean(abs(self.observations(case)))
        return replace(precision, least=Decimal(f"{size / 200:.1g}"))

    def observations(self, case: Case) -> Array:
        return np.concatenate([case.work.sequences[k].values for k in self.sequences(case)])

    def by_the_spread(self, case: Case) -> Tolerance | None:
        """The tolerance for observations so far from 0 that a share of a mean would hide all."""
        if self.table != "emission" or not case.work.given.family or case.is_data:
            return None
        usual = super().precision(case)
        if usual.stated is not None or usual.old_sheet:
            return None
        x = self.observations(case)
        share = float(usual.tolerance(max(self.columns_worked(case))).share)
        if not 0 < np.nanstd(x) * HIDDEN_SPREAD < share * np.nanmean(abs(x)):
            return None
        return Tolerance(amount=Decimal(f"{np.nanstd(x) * OF_THE_SPREAD:.1g}"))

    def instruction(self, case: Case) -> str:
        if self.by_the_spread(case):
            return f"{super().instruction(case)} Round only at the end, and give enough digits."
        return super().instruction(case)

    def skips_some_counts(self, case: Case) -> bool:
        """Does the model have zeros, to which the pseudocount is not added?"""
        table = case.work.given.parameters.get(self.table)
        return bool(self.pseudocount and np.any(table == 0))

    def check(self, case: Case, rows: Rows) -> Verdict:
        verdict = super().check(case, rows)
        if "pseudocounts-everywhere" in verdict.suspects:
            return verdict.referred(_EVERY_COUNT)
        return verdict

    def estimated(self, case: Case, prompt: str) -> Form:
        if len(self.sequences(case)) > 1:
            prompt += " Use all the sequences together."
        if self.pseudocount:
            prompt += f" Add a pseudocount of {self.pseudocount:g} to each count"
            prompt += " that the model allows." if self.skips_some_counts(case) else "."
        form = self.grid(case, prompt, _LETTERS[self.table] + "^*", case.states)
        axes = zip((form.rows, form.columns), self.kept(case), strict=True)
        rows, columns = (tuple(np.array(labels)[kept].tolist()) for labels, kept in axes)
        return msgspec.structs.replace(form, rows=rows, columns=columns)

    def paths(self, case: Case) -> dict[int, Array | None]:
        return dict.fromkeys(self.sequences(case))

    def values(self, case: Case, work: Working) -> Array:
        return work.estimate(self.table, self.paths(case), self.pseudocount)

    def kept(self, case: Case) -> tuple[Any, Any]:
        """The rows and columns that are asked for. Some of a silent state's would mean nothing."""
        if not (case.folded and case.routes):
            return slice(None), slice(None)
        if self.table == "emission":
            return ~case.routes.is_silent, slice(None)
        if self.table != "transition":
            raise InputError("along silent states, count the transition or the emission.")
        return ~case.routes.ends, ~case.routes.begins

    def topics(self) -> list[str]:
        return [*super().topics(), *["pseudocounts"] * bool(self.pseudocount)]

    def counts_and_totals(self, case: Case) -> list[Array]:
        """The two tables whose quotient, box by box, is the answer."""
        ratio = case.work.ratio(self.table, self.paths(case), self.pseudocount)
        rows, columns = self.kept(case)
        return [np.atleast_2d(x)[rows][:, columns] for x in np.broadcast_arrays(*ratio)]

    def arithmetic(self, case: Case) -> str:
        if self.table not in case.work.given.parameters:
            return ""
        tops, bottoms = self.counts_and_totals(case)
        return "\n".join(
            f"{name or 'Counts over totals'}: "
            + ",  ".join(f"{written(x)} / {written(y)}" for x, y in zip(top, bottom, strict=True))
            for name, top, bottom in zip(self.form(case).rows, tops, bottoms, strict=True)
        )


class UpdateQuestion(EstimateQuestion, frozen=True, kw_only=True):
    steps: Annotated[int, msgspec.Meta(ge=1, le=1000)] = 1
    uses = ("forward", "backward", "likelihood", "posterior", "pairs")
    conditional = True
    idea = r"Count each time towards each state, in proportion to $\gamma$. Then divide."

    def numbers(self, case: Case) -> Grid:
        grid, old = super().numbers(case), case.chain.given.parameters.get(self.table)
        if old is None or case.folded or self.table == "end":
            return grid
        table = decimals(np.atleast_2d(old))
        return replace(grid, old={(r, c): table.item(r, c) for r, c in np.ndindex(table.shape)})

    def form(self, case: Case) -> Form:
        if self.steps > 1 and not case.is_data:
            raise InputError("several steps are work for a program: set data = true.")
        steps = "one step" if self.steps == 1 else f"{self.steps} steps"
        return self.estimated(case, f"Find NAME, after {steps} of Baum-Welch.")

    def instruction(self, case: Case) -> str:
        sentences = [super().instruction(case)]
        if not case.is_data and self.table != "initial" and case.sheet_format > 1:
            sentences.append(get_notation().prose(_NO_SUBTRACTING))
        return " ".join(filter(None, sentences))

    def values(self, case: Case, work: Working) -> Array:
        if case.is_data:
            return cast(ByProgram, work).trained(self.table, self.steps, self.pseudocount)
        return super().values(case, work)

    def formula(self, case: Case) -> str:
        is_table = self.table in case.work.given.parameters
        return formula(f"update {self.table}", end=case.has_end) if is_table else ""

    def rests_on(self, case: Case) -> list[Question]:
        steps = [*PosteriorQuestion().rests_on(case), PosteriorQuestion()]
        return [*steps, PairsQuestion()] if self.table == "transition" else steps


class CountQuestion(EstimateQuestion, frozen=True, kw_only=True):
    along: Literal["path", "best-path"] = "path"  # the second is a step of Viterbi training
    unvisited: Literal["undefined", "zeros", "uniform"] | None = None  # a row with no counts
    rests_on_model = False
    idea = "Count what happens along the path, and divide by each row's total."

    def about(self, case: Case) -> Case:
        return super().about(case.unfolded() if self.along == "path" else case.decoded)

    def form(self, case: Case) -> Form:
        which = "the path" if self.along == "path" else "the most probable path"
        prompt = f"Estimate NAME by counting along {which}."
        if self.unvisited == "uniform":
            prompt += " Where a state has nothing to count, make its row uniform."
        elif self.unvisited == "zeros":
            prompt += " Where a state has nothing to count, its row is all zeros."
        elif self.unvisited or (not case.is_drawn and self.empty_rows(case).any()):
            prompt += " Where there is nothing to count, write “undefined”."
        return self.estimated(case, prompt)

    def columns_worked(self, case: Case) -> list[float]:
        is_averaged = self.table == "emission" and case.work.given.family
        return [1 if is_averaged else 0] * len(self.form(case).rows)

    def check(self, case: Case, rows: Rows) -> Verdict:
        verdict = super().check(case, rows)
        if len({row for row, _ in verdict.wrong}) == 1:  # one miscount changes a whole row
            verdict = replace(verdict, may_fit_by_chance=True)
            if verdict.credit and self.table in case.work.given.parameters:
                typed, counted = values_in(number_entries(rows)), self.counts_and_totals(case)
                verdict = with_one_miscount(verdict, self.numbers(case), typed, *counted)
        if verdict.wrong and self.text and self.unvisited is None:
            # The author's wording may not say what to write there, and books write either.
            as_zeros = msgspec.structs.replace(self, unvisited="zeros").check(case, rows)
            return max(verdict, as_zeros, key=lambda one: one.credit)
        return verdict

    def paths(self, case: Case) -> dict[int, Array | None]:
        if self.along == "best-path":
            return {k: best_path(case.work.on(k), case.is_data) for k in self.sequences(case)}
        if any(case.paths[k] is None for k in self.sequences(case)):
            raise InputError("counting needs the problem's path.")
        return {k: case.paths[k] for k in self.sequences(case)}

    def empty_rows(self, case: Case) -> Array:
        paths = self.paths(case)
        if self.table not in case.work.given.parameters:
            visited = np.concatenate([x for x in paths.values() if x is not None])
            return ~np.isin(range(len(case.states)), visited) & (self.table == "emission")
        empty = np.ravel(case.work.ratio(self.table, paths, self.pseudocount).denominator == 0)
        return np.asarray(empty[self.kept(case)[0]])

    def values(self, case: Case, work: Working) -> Array:
        kept = self.kept(case)
        table = np.array(super().values(case, work)[kept[0]][:, kept[1]])
        if (empty := self.empty_rows(case)).any():
            fillings = {"uniform": ONE / table.shape[1], "zeros": ZERO}
            rows = table.T if self.table == "end" else table
            rows[empty] = fillings.get(self.unvisited or "", UNDEFINED)
        return table

    def check_posable(self, case: Case) -> None:
        super().check_posable(case)
        if case.is_drawn and not self.unvisited:
            counts = getattr(case.work.pooled(self.paths(case)), self.table)
            is_table = getattr(counts, "ndim", 0) == 2 and not self.pseudocount
            if (counts.sum(axis=1) == 0).any() if is_table else self.empty_rows(case).any():
                raise InputError("a state has nothing to count on the path: lengthen the path.")
        for k in self.sequences(case) if self.along == "best-path" and not case.is_data else ():
            tied = best_paths(viterbi_steps(case.work.given, case.work.sequences[k]))
            if next(tied) and next(tied, ()):
                raise InputError("two paths tie for the best, so the counts are not settled.")

    def rests_on(self, case: Case) -> list[Question]:
        path = BestPathQuestion()
        return [*path.rests_on(case), path] if self.along == "best-path" else []
