"""The film of each algorithm, by name."""

from hmmteach.views.trellis.backward import BackwardFilm
from hmmteach.views.trellis.base import TrellisFilm
from hmmteach.views.trellis.meeting import PosteriorFilm
from hmmteach.views.trellis.survivors import ViterbiFilm
from hmmteach.views.trellis.sweep import ForwardFilm

FILMS: dict[str, type[TrellisFilm]] = {
    "forward": ForwardFilm,
    "backward": BackwardFilm,
    "posterior": PosteriorFilm,
    "viterbi": ViterbiFilm,
}
