"""Everything that draws. Each name loads its module on first use, so importing this is instant."""

from importlib import import_module
from typing import Any

from hmmteach.errors import InputAttributeError

# Each folder's PUBLIC says which of its modules holds which name.
_FOLDERS = (
    "trellis",
    "results",
    "export",
    "learning",
    "editor",
    "proofs",
    "channel",
    "genome",
    "homework",
)
_HOMES = dict.fromkeys(("folded", "source"), "display") | {
    name: f"{folder}.{module}"
    for folder in _FOLDERS
    for name, module in getattr(import_module(f"{__name__}.{folder}"), "PUBLIC", {}).items()
}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise InputAttributeError(f"hmmteach.views has no {name!r}; it has {', '.join(__all__)}.")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
