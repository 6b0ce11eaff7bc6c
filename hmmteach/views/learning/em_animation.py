"""Baum-Welch as an animation: an E frame and an M frame for each iteration, and then the result."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

from markupsafe import escape

from hmmteach.core import HMM, Pseudocounts
from hmmteach.notation import formula, get_notation, using
from hmmteach.notation.numerals import decimal, fixed
from hmmteach.views.blocks import Stack
from hmmteach.views.drawing.scene import Scene, beside, stacked
from hmmteach.views.html.rendering import html_of
from hmmteach.views.learning import em_tables
from hmmteach.views.learning.densities import has_curves
from hmmteach.views.learning.em_columns import ParameterSheet
from hmmteach.views.learning.em_data import FittedData, left_margin
from hmmteach.views.learning.em_explanations import Explanations, counting_formula, dividing_formula
from hmmteach.views.learning.em_parameters import Band, bands_scene, iteration_bands, result_bands
from hmmteach.views.learning.em_pictures import StateLanes, progress_scene
from hmmteach.views.learning.em_run import EMRun, check_size
from hmmteach.views.learning.wording import in_notation, iterations_in_words
from hmmteach.views.player.animation import Animation, Frame, Page
from hmmteach.views.player.caption import Caption, Sentence, sentence

MAX_TRACED = 100  # positions; the result of a longer sequence shows only the first γ with the last
SETTLED = 1e-6  # a gain in ln L too small to matter
WIDTH = 860
CURVE_WIDTH = 270  # of the picture of ln L, to the right of γ
COLUMN_GAP = 20
ROW_GAP = 4


class EMAnimation(Animation):
    """Frame 2t is the E step of `run.steps[t]`, and frame 2t + 1 its M step. Each is a page."""

    title = "Baum-Welch"
    units = ("half-step", "iteration")
    joins_groups = False

    def __init__(
        self,
        model: HMM,
        sequences: Any,
        iterations: int = 10,
        *,
        fixed: Collection[str] = (),
        pseudocounts: Pseudocounts = 0,
    ) -> None:
        check_size(model)
        self.run = EMRun(model, sequences, iterations, fixed, pseudocounts)
        self.notation = get_notation()
        self.groups = [(int(iterations), 2), (1, 1)]
        self.sheet = ParameterSheet(model)
        self.drawn_sheet = ParameterSheet(model, for_picture=True)
        least_left = left_margin(self.run) if has_curves(model) else 0
        self.lanes = StateLanes(self.run, WIDTH - CURVE_WIDTH - COLUMN_GAP, least_left)
        self.data = FittedData(self.run, self.lanes, WIDTH) if has_curves(model) else None

    def draft(self, step: int, reading: str) -> Page:
        """The page without its tables of numbers, or the frames that a click opens."""
        with using(self.notation):
            return replace(self._page(step, with_clicks=False), is_draft=True)

    def page(self, step: int, reading: str) -> Page:
        with using(self.notation):
            return replace(self._page(step, with_clicks=True), table=html_of(self._tables(step)))

    def _tables(self, step: int) -> Stack:
        """What the picture shows, as tables of numbers."""
        run = self.run
        t = step // 2
        if t == len(run.steps):
            trained = em_tables.model_tables(run.models[-1], "Trained")
            return Stack(*trained, em_tables.progress_table(run), em_tables.gamma_table(run, t))
        if step % 2 == 1:
            return Stack(em_tables.step_table(run.steps[t]), em_tables.progress_table(run))
        counts = em_tables.step_table(run.steps[t], with_m_step=False)
        return Stack(counts, em_tables.gamma_table(run, t))

    def _page(self, step: int, with_clicks: bool) -> Page:
        run = self.run
        t = step // 2
        is_m_step = step % 2 == 1
        if t == len(run.steps):
            return Page(self._result_scene(), {step: self._result_frame()})

        frames = {step: self._m_frame(t) if is_m_step else self._e_frame(t)}
        if with_clicks:
            lanes_top = self.data.height + ROW_GAP if self.data else 0
            clicks = Explanations(run, t, self.lanes, lanes_top)
            bands = iteration_bands(
                run.steps[t], is_m_step, clicks.count_link, clicks.parameter_link
            )
        else:
            bands = iteration_bands(run.steps[t], is_m_step)
        gamma = self.lanes.scene(t, [t - 1] if t > 0 else [], "the iteration before")
        scene = self._scene(t, is_m_step, gamma, bands)
        if with_clicks:  # drawing the bands has made their frames
            frames |= clicks.frames
        return Page(scene, frames)

    def _result_scene(self) -> Scene:
        """The trained model, and its γ over those of the first iterations."""
        run = self.run
        t = len(run.steps)
        # How many of the first γ are drawn as thin lines behind the last.
        traced = min(t, 10) if run.length <= MAX_TRACED else 1
        name = f"iterations 1 to {traced}" if traced > 1 else "at the start"
        gamma = self.lanes.scene(t, range(traced), name)
        return self._scene(t, False, gamma, result_bands(run.models[0], run.models[-1]))

    def _scene(self, t: int, is_m_step: bool, gamma: Scene, bands: Sequence[Band]) -> Scene:
        """From top to bottom: any data that are numbers, γ beside ln L, and the parameters."""
        rows = []
        if self.data:
            rows.append(self.data.scene(t, is_m_step))
        progress = progress_scene(self.run, t, is_m_step, CURVE_WIDTH)
        rows.append(beside(gamma, progress, gap=COLUMN_GAP))
        rows.append(bands_scene(self.drawn_sheet, bands, WIDTH))
        return stacked(*rows, gap=ROW_GAP)

    def _e_frame(self, t: int) -> Frame:
        text = in_notation(
            "<b>Iteration {}, E step.</b> Under {model}, ln {L} = {}. Sums of {gamma} and {xi} "
            "give the expected counts.",
            t + 1,
            fixed(self.run.log_likelihoods[t]),
        )
        formulas = [counting_formula(self.run, column) for column in self.sheet.columns]
        return Frame(sentence(text, hint="Click any count."), _one_to_a_line(formulas))

    def _m_frame(self, t: int) -> Frame:
        run = self.run
        step = run.steps[t]
        gain = run.gain(t)
        text = in_notation(
            "<b>Iteration {}, M step.</b> ln {L} {} {}: a gain of <b>{}</b>, where the bound "
            "promised at least <b>{}</b>.",
            t + 1,
            _change_in_words(gain),
            fixed(run.log_likelihoods[t + 1]),
            decimal(gain, 3),
            decimal(run.bound(t), 3),
        )
        if run.rules.pseudocounts:
            text += " The fractions include the pseudocounts"
            if gain < 0:
                text += in_notation(
                    ", with which EM climbs ln {L} plus a prior: ln {L} alone may fall"
                )
            text += "."
        learnt = [column for column in self.sheet.columns if column.table not in run.rules.fixed]
        formulas = [dividing_formula(run, column) for column in learnt]
        caption = _paragraphs([text, *step.notes[:3]])
        return Frame(caption, _one_to_a_line([*formulas, formula("bound")]))

    def _result_frame(self) -> Frame:
        run = self.run
        text = in_notation(
            "<b>After {}</b>, ln {L} has gone from {} to <b>{}</b>. ",
            iterations_in_words(len(run.steps)),
            fixed(run.log_likelihoods[0]),
            fixed(run.log_likelihoods[-1]),
        )
        last_gain = run.gain(len(run.steps) - 1)
        if abs(last_gain) < SETTLED:
            text += "It has all but stopped moving, though another start may end higher."
        else:
            moving = "It is still moving: the last iteration changed it by {}."
            text += in_notation(moving, decimal(last_gain, 2))
        return Frame(_paragraphs([text, *run.notes]))


def _change_in_words(gain: float) -> str:
    if gain > 0:
        return "rises to"
    if gain < 0:
        return "falls to"
    return "stays at"


def _one_to_a_line(formulas: Iterable[str]) -> str:
    """The different formulas, in the order in which they first come."""
    return "\n".join(dict.fromkeys(formulas))


def _paragraphs(texts: Iterable[str]) -> Caption:
    """A paragraph for each text. One that is not a `Markup` is escaped."""
    return tuple(Sentence(escape(text)) for text in texts)
