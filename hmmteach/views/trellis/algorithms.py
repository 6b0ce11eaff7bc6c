"""The animation of each algorithm, by name. It needs no widget, so commands can use it."""

from hmmteach.core import HMM
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observations
from hmmteach.views.trellis.cells import BackwardAnimation, ForwardAnimation
from hmmteach.views.trellis.excerpt import Excerpt
from hmmteach.views.trellis.forward_backward import PosteriorAnimation
from hmmteach.views.trellis.paging import TrellisAnimation
from hmmteach.views.trellis.viterbi import ViterbiAnimation

ANIMATIONS: dict[str, type[TrellisAnimation]] = {
    "forward": ForwardAnimation,
    "backward": BackwardAnimation,
    "posterior": PosteriorAnimation,
    "viterbi": ViterbiAnimation,
}


def window(
    algorithm: str,
    model: HMM,
    observations: Observations,
    columns: range,
    at: int,
    path: Array | None = None,
) -> TrellisAnimation:
    """Animate some columns of a long sequence's trellis, and open at position `at`.

    A caller that already has the best path can give its state indices as `path`, so that Viterbi
    need not run again.
    """
    excerpt = Excerpt(algorithm, model, model.observe(observations), columns, at, path)
    animation = ANIMATIONS[algorithm](model, excerpt, columns.start)
    animation.opening = animation.result_at(at - columns.start)
    return animation
