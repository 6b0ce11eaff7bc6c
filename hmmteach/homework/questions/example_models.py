"""The course's example models, which a problem set may give by name."""

from hmmteach import examples
from hmmteach.core import HMM
from hmmteach.errors import InputError

EXAMPLES = {name: model for name, model in vars(examples).items() if isinstance(model, HMM)}


def python_name(name: str) -> str:
    """A model's name as Python spells it: "Binary-Channel" gives "binary_channel"."""
    return name.strip().lower().replace("-", "_")


def example_named(name: str) -> HMM:
    """The model of this name in `ht.examples`."""
    if python_name(name) not in EXAMPLES:
        raise InputError(f"{name!r} is not one of {', '.join(EXAMPLES)}, binary_channel.")
    return EXAMPLES[python_name(name)]
