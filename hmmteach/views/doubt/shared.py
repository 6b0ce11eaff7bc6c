"""What the three views share."""

import math

from markupsafe import Markup

from hmmteach.notation.numerals import decimal, fixed
from hmmteach.views.blocks import Content, Section, SideBySide

MOST_FEATURES = 6  # that are drawn


def in_a_row(*parts: Content) -> Content:
    """The parts side by side, with some space above and below."""
    return Section(SideBySide(*parts), attributes={"style": "margin:1em 0"})


def to_suit(value: float, width: float) -> Markup:
    """The value, with enough digits to show two figures of an interval of this width."""
    if not 0 < width < math.inf or not math.isfinite(value):
        return decimal(value, 4)
    places = 1 - math.floor(math.log10(width))
    if places <= 6 and abs(value) < 1e9:
        return fixed(value, max(places, 0))
    whole_digits = math.ceil(math.log10(abs(value) or width))
    return decimal(value, min(max(whole_digits + places, 2), 15))
