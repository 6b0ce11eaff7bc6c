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


def _find_public_names() -> dict[str, str]:
    """Each public name with its module, such as {"save": "export.saving"}."""
    modules = {}
    for folder in _FOLDERS:
        public = getattr(import_module(f"{__name__}.{folder}"), "PUBLIC", {})
        for name, module in public.items():
            modules[name] = f"{folder}.{module}"
    return modules


_MODULE_OF = _find_public_names()

__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise InputAttributeError(f"hmmteach.views has no {name!r}; it has {', '.join(__all__)}.")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
