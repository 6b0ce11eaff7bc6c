"""The one hook by which a result draws itself when it is a cell's last line."""

from typing import Any


class Displayable:
    """A result that draws itself. The views are loaded only when a notebook asks for that."""

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        from hmmteach.views.display import mimebundle

        return mimebundle(self)


class Zoomable(Displayable):
    """A result whose picture may be so long that the reader needs to zoom in on it."""

    def _ipython_display_(self) -> None:
        from hmmteach.views.display import display_with_zoom

        display_with_zoom(self)
