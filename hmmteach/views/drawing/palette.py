"""Every colour, by name, for a light and a dark background."""

from functools import cache

# The state colours follow Okabe and Ito's colour-blind-safe hues, shaded until each is readable
# as text (4.5 : 1) on its background.
_STATES = [
    ("#0064a5", "#62b8f0"),
    ("#ad4400", "#ffa05c"),
    ("#007052", "#3fd0a4"),
    ("#9c3a82", "#ea9ad0"),
    ("#7a5d00", "#e3c94f"),
    ("#564ac0", "#aba2ff"),
    ("#47626c", "#a3bec9"),
    ("#8c2d2d", "#ff9494"),
]
COLOURS = {
    "ink": ("#1c2128", "#e9ecf0"),
    "muted": ("#565f6a", "#a8b1bc"),
    "line": ("#c3cad3", "#49515b"),
    "wash": ("#f3f5f8", "#1f2329"),
    "paper": ("#ffffff", "#111111"),
    "accent": ("#0064a5", "#62b8f0"),
    "good": ("#007052", "#3fd0a4"),
    "bad": ("#b3261e", "#ff9494"),
    **{f"s{j}": shades for j, shades in enumerate(_STATES)},
}


@cache
def state_colour(j: int) -> str:
    """The name of state j's colour. After eight states the colours repeat."""
    return f"s{j % len(_STATES)}"


def print_colour(name: str) -> str:
    """The colour on white paper, such as "#0064a5"."""
    on_light, _ = COLOURS[name]
    return on_light
