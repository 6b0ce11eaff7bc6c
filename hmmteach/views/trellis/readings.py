"""TRANSITIONAL: import these from `writers` and `captions`."""

from hmmteach.views.trellis.captions import unmarked
from hmmteach.views.trellis.writers import reading_named, writers_for

readings_of = writers_for  # TRANSITIONAL

__all__ = ["reading_named", "readings_of", "unmarked"]
