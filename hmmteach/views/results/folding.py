"""An answer that stays hidden until the reader asks for it."""

from typing import Any

from hmmteach.views.blocks import FoldedPart
from hmmteach.views.display import Output, blocks_of


class FoldedOutput(Output):
    """A still view behind a label. Saving it saves `unfolded`."""

    def __init__(self, view: object, label: str) -> None:
        super().__init__(FoldedPart(label, blocks_of(view)), words=label)
        self.unfolded = view


def folded(view: object, label: str = "Show the answer") -> Any:
    """Hide any output, live or still, until the reader asks for it.

    Parameters
    ----------
    view
        A view, a result, some text, or anything else that a notebook can show.
    label : str, default "Show the answer"
        The words to click on.

    Returns
    -------
    view
        It shows the label alone at first. `views.save` and `views.figure` take what it hides.

    Examples
    --------
    >>> from hmmteach import examples as ex, views
    >>> views.folded(ex.casino, "Show the model")
    Show the model
    """
    if hasattr(view, "model_id"):  # It is a widget. To ask isinstance would import ipywidgets.
        from hmmteach.views.widgets.panel import Folded

        return Folded(view, label)
    return FoldedOutput(view, label)
