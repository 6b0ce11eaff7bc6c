"""What each of the editor's boxes and buttons does. It knows nothing of widgets."""

import math
import os
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from hmmteach import modelfile
from hmmteach.core import HMM, Emitter
from hmmteach.course import EXPORTING
from hmmteach.errors import InputError
from hmmteach.inputs.files import naming, read_text
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observed
from hmmteach.inputs.safe_write import write_atomically
from hmmteach.sampling import sample
from hmmteach.scoring import log_likelihood
from hmmteach.views.editor.draft import Draft
from hmmteach.views.editor.edits import Edits
from hmmteach.views.editor.pasting import paste
from hmmteach.views.editor.review import Review, check_length
from hmmteach.views.widgets.inputs import written_out

SAMPLE_LENGTH = 12
_OBSERVATIONS = "# Observations:"  # a comment, so that the file is still a plain model file


class Session:
    """One editor's draft, its review, and the file that it saves to.

    Attributes
    ----------
    last_model : HMM
        The latest model with nothing wrong.
    status : str
        What to say about the last action. `failed` says whether it is an error.
    to_replace : Path or None
        The existing file that the person is being asked whether to replace.
    """

    def __init__(self, model: HMM, observed: Observed) -> None:
        self.history = Edits(_draft(model, observed))
        self.review = Review(self.history.draft)
        self.last_model = self.review.model or model
        self.file_name = "my-model.toml"
        self.status = ""
        self.failed = False
        self.to_replace: Path | None = None
        self._written: dict[Path, bytes] = {}  # what Save last wrote to each file
        if not os.environ.get(EXPORTING):
            self.act("keep")  # a draft that was resumed from another editor's file becomes ours

    @property
    def model(self) -> HMM:
        """The model on show. While it is unfinished, this raises what is wrong with it."""
        if self.review.model is None:
            raise InputError(f"The model is not finished. {self.review.first_problem}")
        return self.review.model

    def act(self, action: str, place: str = "", text: str = "") -> None:
        """Do what a button, a keystroke or a paste asks for. An error goes into `status`."""
        asked_about = self.to_replace
        self.to_replace = None
        self.status = ""
        self.failed = False
        try:
            self._act(action, place, text, asked_about)
            self._review_and_keep()
        except InputError as error:
            self.status = str(error)
            self.failed = True

    def text_at(self, place: str) -> str | None:
        """What a box holds. None if its state or symbol has been removed."""
        return self.file_name if place == "file" else self.history.draft.text_at(place)

    def catch_up(self) -> None:
        """Go on from what the same editor has kept in another tab."""
        if self.history.catch_up():
            self.act("keep")

    def adopt(self, model: HMM, observed: Observed) -> None:
        """Take on what was set from elsewhere. Undo brings back what was here."""
        self.history.replace(_draft(model, observed))
        self._review_and_keep()

    def _review_and_keep(self) -> None:
        if self.review.draft is not self.history.draft:
            self.review = Review(self.history.draft)
            self.last_model = self.review.model or self.last_model
        self.history.keep()

    def _act(self, action: str, place: str, text: str, asked_about: Path | None) -> None:
        match action:
            case "type" if place == "file":
                self.file_name = text
            case "undo":
                self.history.undo()
            case "redo":
                self.history.redo()
            case "start again":
                self.history.replace(self.history.start)
            case "keep" | "cancel":
                pass  # `act` keeps the draft, and drops any question, after every action
            case "open":
                self._open(self._path())
            case "save":
                self._save(self._path(), replace=False)
            case "replace":  # it asks again if the file's name has changed since the question
                self._save(self._path(), replace=asked_about == self._path())
            case _:
                with self.history.changing(place if action == "type" else None) as draft:
                    self._change(draft, action, place, text)

    def _change(self, draft: Draft, action: str, place: str, text: str) -> None:
        """Do one of the actions that change the draft."""
        noun, _, index = place.partition(":")
        match action:
            case "type":
                draft.type(place, text)
            case "paste":
                paste(draft, place, text)
            case "add":
                draft.add(noun)
            case "remove":
                draft.remove(noun, int(index))
            case "end":
                draft.set_end(not draft.has_end)
            case "as typed":
                draft.as_typed = not draft.as_typed
            case "silent states":
                draft.offer_silent_states(not draft.offers_silent_states)
            case "silent":
                draft.toggle_silent(int(index))
            case "family":
                draft.set_family(place)
            case "normalise":
                draft.normalise()
            case "sample":
                draft.observations = self._sampled(self.model)

    def _sampled(self, model: HMM) -> str:
        """New observations from the model, as many as there are now, and at least SAMPLE_LENGTH.

        A model with end probabilities may stop sooner.
        """
        length = max(SAMPLE_LENGTH, len(self.review.observed or ()))
        drawn = model.observe(sample(model, length).observations)
        return written_out(replace(drawn, values=_rounded(model.emitter, drawn.values)))

    def _path(self) -> Path:
        """The file in the box. It always ends in .toml, so that no slip can replace a notebook."""
        name = self.file_name.strip()
        if not name:
            raise InputError("Type the name of a model file, such as my-model.toml.")
        return Path(name if name.lower().endswith(".toml") else f"{name}.toml").expanduser()

    def _open(self, path: Path) -> None:
        """Show a file's model, with its own observations, or the current ones, or a sample."""
        model = modelfile.load(path)
        draft = Draft.of(model, self.history.draft.observations)
        remark = ""
        _, has_observations, comment = read_text(path, modelfile.MAX_BYTES).partition(_OBSERVATIONS)
        if has_observations:
            lines = (line.removeprefix("#").removeprefix(" ") for line in comment.splitlines())
            draft.observations = "\n".join(lines)
        elif not _can_emit(model, draft.observations):
            draft.observations = self._sampled(model)
            remark = " It could not emit the observations, so these are sampled from it."
        self.history.replace(draft)
        self.status = f"Opened {path}.{remark} Undo brings back what was here."

    def _save(self, path: Path, replace: bool) -> None:
        """Write the model file. If that would lose anything, ask first, unless `replace`."""
        lines = self.history.draft.observations.splitlines()
        # TOML allows no control characters in a comment.
        comment = "\n# ".join(re.sub(r"[\x00-\x1f\x7f]", " ", line) for line in lines)
        model_alone = modelfile.to_toml(self.model)
        data = f"{model_alone}\n{_OBSERVATIONS} {comment}\n".encode()
        with naming(path):
            existing = path.read_bytes() if path.exists() else data  # a new file loses nothing
        loses_nothing = existing in (data, model_alone.encode(), self._written.get(path.resolve()))
        if not loses_nothing and not replace:
            self.to_replace = path
            self.status = f"{path} already exists, and holds something else."
            return
        write_atomically(path, data)
        self._written[path.resolve()] = data
        self.status = f"Saved the model and its observations as {path}."


def _draft(model: HMM, observed: Observed) -> Draft:
    check_length(observed)
    return Draft.of(model, written_out(observed))


def _rounded(emitter: Emitter, values: Array) -> Array:
    """Any measurements to three figures of their range, which are enough to read."""
    if emitter.features:
        marginals = map(emitter.marginal, emitter.features)
        return np.column_stack(list(map(_rounded, marginals, values.T)))
    if not emitter.is_density:
        return values
    return values.round(2 - math.floor(math.log10(np.ptp(values) or 1)))


def _can_emit(model: HMM, text: str) -> bool:
    try:
        return log_likelihood(model, text) > -math.inf
    except InputError:
        return False
