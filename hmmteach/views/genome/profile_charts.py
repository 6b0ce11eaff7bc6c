"""Charts of protein families: a profile's logo, and the scores of sequences against it."""

import json
import math
from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from hmmteach.bio.profiles import Profile
from hmmteach.bio.sequences import AMINO_ACIDS
from hmmteach.errors import InputError
from hmmteach.views.drawing.chart import Chart, limits_around
from hmmteach.views.drawing.lettering import shortened
from hmmteach.views.drawing.palette import state_colour
from hmmteach.views.drawing.scene import Area, Box, Line, Point, Scene, Shape, stacked
from hmmteach.views.html.style import asset

WIDTH = 820
LOGO_LEFT = 44
COLUMNS_PER_LINE = 45
COLUMN_WIDTH = 17
LOWEST_LETTER = 1.5  # the least height, in pixels, at which a letter is drawn


class Chemistry(NamedTuple):
    """A class of amino acids that share a colour."""

    name: str
    letters: str
    colour: str


CHEMISTRIES = (
    Chemistry("water-repelling", "AVLIMC", "s6"),
    Chemistry("aromatic", "FWY", "s5"),
    Chemistry("polar", "STNQ", "s2"),
    Chemistry("basic", "KRH", "s0"),
    Chemistry("acidic", "DE", "s1"),
    Chemistry("G and P", "GP", "s4"),
)


def scores(groups: Mapping[str, Iterable[float]]) -> Scene:
    """A strip of dots for each group of scores.

    Parameters
    ----------
    groups : dict
        Lists of scores in bits, by name. A score that is not finite gets no dot.

    Returns
    -------
    view
        The chart, with a dashed line at 0 bits.

    Examples
    --------
    >>> from hmmteach import views
    >>> views.scores({"family": [12.5, 30], "others": [-8, -2]})
    family: 12.5 to 30.0 bits. others: -8.0 to -2.0 bits.
    """
    values = {name: np.fromiter(each, float) for name, each in groups.items()}
    chart = Chart(
        limits_around(np.concatenate([[0], *values.values()]).tolist()),
        (len(values) - 0.5, -0.5),  # the first group is at the top
        width=WIDTH,
        height=60 + 56 * len(values),
        x_label="score in bits",
        y_ticks={row: shortened(name) for row, name in enumerate(values)},
    )
    chart.top = 6
    zero = chart.x(0)
    chart.shapes.append(Line([(zero, chart.top), (zero, chart.bottom)], "ink", dashed=True))
    ranges = []
    for row, (name, each) in enumerate(values.items()):
        finite = each[np.isfinite(each)]
        # Steps of the golden ratio spread the dots evenly, so that few of them hide others.
        offsets = np.arange(len(finite)) * 0.618 % 1 - 0.5
        radius = 2 if len(each) > 100 else 3.5
        chart.dots(finite, row + 0.7 * offsets, state_colour(row), radius=radius)
        if len(each):
            ranges.append(f"{name}: {each.min():.1f} to {each.max():.1f} bits.")
    return chart.scene(" ".join(ranges))


def letter_colours(alphabet: str) -> dict[str, str]:
    """Amino acids by their chemistry; the letters of a smaller alphabet each in its own colour."""
    if alphabet == AMINO_ACIDS:
        return {letter: group.colour for group in CHEMISTRIES for letter in group.letters}
    return {letter: state_colour(k) for k, letter in enumerate(alphabet)}


def logo(profile: Profile, first: int = 1, last: int | None = None) -> Scene:
    """A profile's sequence logo.

    Each match state has a stack of letters, as tall as its information in bits. Each letter takes
    a share of the stack that equals its probability.

    Parameters
    ----------
    profile : Profile
        The result of `bio.profile_from_alignment`.
    first, last : int, optional
        The match states to show, counted from 1. By default, all of them.

    Returns
    -------
    view
        The logo, with 45 match states on a line.

    Examples
    --------
    >>> from hmmteach import bio, views
    >>> views.logo(bio.profile_from_alignment(["TATAAT", "TATGAT", "TACAAT"]))
    A sequence logo with the consensus TATAAT.
    """
    last = len(profile) if last is None else last
    if not 1 <= first <= last <= len(profile):
        raise InputError(f"Choose first ≤ last among match states 1 to {len(profile)}.")
    shown = range(first, last + 1)
    top, *others = (
        _logo_line(profile, shown[at : at + COLUMNS_PER_LINE], first)
        for at in range(0, len(shown), COLUMNS_PER_LINE)
    )
    if profile.alphabet == AMINO_ACIDS:
        top.legend = [(group.name, Box(4, -6, 14, 12, group.colour)) for group in CHEMISTRIES]
    about = f"A sequence logo with the consensus {profile.consensus[first - 1 : last]}."
    return stacked(top.scene(about), *(chart.scene("") for chart in others), gap=-18)


def _logo_line(profile: Profile, match_states: range, first: int) -> Chart:
    """One line of the logo. Every fifth match state is numbered, and so is the logo's `first`."""
    information = profile.information
    most_bits = max(1, math.ceil(information.max()))
    chart = Chart(
        (match_states.start - 0.5, match_states.start + COLUMNS_PER_LINE - 0.5),
        (0, most_bits),
        width=LOGO_LEFT + COLUMNS_PER_LINE * COLUMN_WIDTH + 12,
        height=205,
        y_label="bits",
        x_ticks={k: str(k) for k in match_states if k % 5 == 0 or k == first},
        y_ticks={bits: str(bits) for bits in range(most_bits + 1)},
        left=LOGO_LEFT,
    )
    for k in match_states:
        height = chart.bottom - chart.y(information[k - 1])
        chart.shapes += letter_stack(profile, k, chart.x(k), chart.bottom, COLUMN_WIDTH - 2, height)
    return chart


def letter_stack(
    profile: Profile, k: int, x: float, bottom: float, width: float, height: float
) -> list[Shape]:
    """The letters of match state k, centred on x, with the likeliest on top.

    Those that are too small to read make a grey foot.
    """
    heights = profile.match[k - 1] * height  # for each letter of the alphabet; k counts from 1
    colours = letter_colours(profile.alphabet)
    foot = float(heights[heights < LOWEST_LETTER].sum())
    shapes: list[Shape] = [Box(x - width / 2, bottom - foot, width, foot, "line")]
    bottom -= foot
    for index in np.argsort(heights):
        letter = profile.alphabet[index]
        letter_height = float(heights[index])
        if letter_height < LOWEST_LETTER:
            continue
        letter_width = 0.4 * width if letter == "I" else width  # a wide I would be a block
        outline = _letter_outline(letter, x, bottom, letter_width, letter_height - 0.4)
        shapes.append(Area(outline, colours[letter]))
        bottom -= letter_height
    return shapes


def _letter_outline(
    letter: str, x: float, bottom: float, width: float, height: float
) -> list[Point | None]:
    """A letter that is stretched to a box, as text cannot be."""
    outline: list[Point | None] = []
    for ring in _letter_rings()[letter]:
        outline += [(x + (u / 100 - 0.5) * width, bottom - v / 100 * height) for u, v in ring]
        outline.append(None)
    return outline


@cache
def _letter_rings() -> dict[str, list[list[Point]]]:
    """The closed curves of each letter, from 0 to 100 across and up."""
    rings: dict[str, list[list[Point]]] = json.loads(asset("genome/logo-letters.json"))
    return rings
