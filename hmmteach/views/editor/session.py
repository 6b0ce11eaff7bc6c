"""What each of the editor's boxes and buttons does. It knows nothing of widgets."""

import math
import os
import re
from pathlib import Path

import numpy as np

from hmmteach import modelfile
from hmmteach.core import HMM
from hmmteach.course import EXPORTING
from hmmteach.errors import InputError
from hmmteach.inputs.files import naming, read_text
from hmmteach.inputs.observations import Observed
from hmmteach.inputs.safe_write import write_atomically
from hmmteach.sampling import sample
from hmmteach.scoring import log_likelihood
from hmmteach.views.editor.draft import Draft, Review, check_length
from hmmteach.views.editor.edits import Edits
from hmmteach.views.editor.pasting import paste
from hmmteach.views.widgets.inputs import written_out

SAMPLE_LENGTH = 12
_OBSERVATIONS = "# Observations:"  # a comment, so that the file is still a plain model file


class Session:
    def __init__(self, model: HMM, observed: Observed) -> None:
        self.history = Edits(_draft(model, observed))
        self.review = Review(self.history.draft)
        self.last_model = self.review.model or model  # the latest one with nothing wrong
        self.file_name = "my-model.toml"
        self.status, self.failed = "", False  # what came of the last action
        self.to_replace: Path | None = None  # the file that the person is being asked about
        self._written: dict[Path, bytes] = {}
        if not os.environ.get(EXPORTING):
            self.act("keep")

    @property
    def model(self) -> HMM:
        if self.review.model is None:
            raise InputError(
                f"The model is not finished. {next(iter(self.review.problems.values()))}"
            )
        return self.review.model

    def act(self, action: str, place: str = "", text: str = "") -> None:
        asked_about, self.to_replace = self.to_replace, None
        self.status, self.failed = "", False
        try:
            self._act(action, place, text, asked_about)
            self._settle()
        except InputError as error:
            self.status, self.failed = str(error), True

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
        self._settle()

    def _settle(self) -> None:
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
                pass
            case "open":
                self._open(self._path())
            case "save":
                self._save(self._path(), replace=False)
            case "replace":
                self._save(self._path(), replace=asked_about == self._path())
            case _:
                with self.history.changing(place if action == "type" else None) as draft:
                    self._change(draft, action, place, text)

    def _change(self, draft: Draft, action: str, place: str, text: str) -> None:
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
            case "family":
                draft.set_family(place)
            case "normalise":
                draft.normalise()
            case "sample":
                draft.observations = self._sampled(self.model)

    def _sampled(self, model: HMM) -> str:
        drawn = sample(model, max(SAMPLE_LENGTH, len(self.review.observed or ()))).observations
        if model.family and not model.family.discrete:  # nobody wants to read 17 digits
            places = 2 - math.floor(math.log10(np.ptp(drawn) or 1))
            drawn = tuple(np.round(drawn, places).tolist())
        return written_out(model.observe(drawn))

    def _path(self) -> Path:
        """Always a .toml file, so that no slip can replace a notebook."""
        if not (name := self.file_name.strip()):
            raise InputError("Type the name of a model file, such as my-model.toml.")
        return Path(name if name.lower().endswith(".toml") else f"{name}.toml").expanduser()

    def _open(self, path: Path) -> None:
        model, typed = modelfile.load(path), self.history.draft.observations
        _, found, saved = read_text(path, modelfile.MAX_BYTES).partition(_OBSERVATIONS)
        lines = (line.removeprefix("#").removeprefix(" ") for line in saved.splitlines())
        draft, how = Draft.of(model, "\n".join(lines) if found else typed), ""
        if not found and not _can_emit(model, typed):
            draft.observations = self._sampled(model)
            how = " It could not emit the observations, so these are sampled from it."
        self.history.replace(draft)
        self.status = f"Opened {path}.{how} Undo brings back what was here."

    def _save(self, path: Path, replace: bool) -> None:
        lines = self.history.draft.observations.splitlines()
        typed = "\n# ".join(re.sub(r"[\x00-\x1f\x7f]", " ", line) for line in lines)
        model_alone = modelfile.to_toml(self.model)
        data = f"{model_alone}\n{_OBSERVATIONS} {typed}\n".encode()
        with naming(path):
            there = path.read_bytes() if path.exists() else data
        if (
            there not in (data, model_alone.encode(), self._written.get(path.resolve()))
            and not replace
        ):
            self.to_replace = path
            self.status = f"{path} already exists, and holds something else."
            return
        write_atomically(path, data)
        self._written[path.resolve()] = data
        self.status = f"Saved the model and its observations as {path}."


def _draft(model: HMM, observed: Observed) -> Draft:
    check_length(observed)
    return Draft.of(model, written_out(observed))


def _can_emit(model: HMM, text: str) -> bool:
    try:
        return log_likelihood(model, text) > -math.inf
    except InputError:
        return False
