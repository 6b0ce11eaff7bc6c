"""An animation as the JSON that player.js reads, and as a page with no kernel and no network."""

import base64
import gzip
import re
from collections.abc import Iterable
from typing import Any

import msgspec
import numpy as np
from markupsafe import Markup

from hmmteach.errors import InputError
from hmmteach.views.drawing.svg import elements, svg
from hmmteach.views.html.maths import maths
from hmmteach.views.html.style import asset
from hmmteach.views.player.animation import Animation, Page
from hmmteach.views.player.caption import caption_html

MAX_FRAMES = 20_000
OTHER_READINGS_UP_TO = 2_100  # frames; a longer animation keeps only the chosen reading
PACKED_FROM = 500_000  # characters of JSON, which shrinks about tenfold
# The place before an equals sign that is not inside round or curly brackets.
_BEFORE_MAIN_EQUALS = re.compile(r"(?= = (?![^(]*\)|[^{]*\}))")


def animation_data(animation: Animation, pages: Iterable[tuple[str, Page]]) -> dict[str, Any]:
    """An animation and some of its pages, each with its reading, as JSON for player.js."""
    overview = animation.overview()
    overview_data = {"svg": svg(overview.scene), "frames": overview.frames} if overview else None
    return {
        "title": animation.title,
        "groups": animation.groups,
        "units": animation.units,
        "joins": animation.joins_groups,
        "readings": animation.readings,
        "overview": overview_data,
        "pages": [page_data(reading, page) for reading, page in pages],
    }


def page_data(reading: str, page: Page) -> dict[str, Any]:
    """One page for player.js. Many frames share a rule, so each gives only its rule's index."""
    rules = list(dict.fromkeys(frame.rule for frame in page.frames.values()))
    frames = {}
    for step, frame in page.frames.items():
        frames[str(step)] = {
            "caption": caption_html(frame.caption),
            "rule": rules.index(frame.rule),
            "overlay": elements(frame.overlay),
            "lit": frame.lit,
            "x": frame.x,
            "parents": frame.parents,
            "detail": frame.detail,
            "quiz": frame.quiz,
            "spare": frame.spare,
        }
    aside = str(page.aside)
    if page.inset:
        aside += f'<div class="hmm-inset">{svg(page.inset)}</div>'
    return {
        "reading": reading,
        "svg": svg(page.scene),
        "width": page.scene.width,
        "gutter": svg(page.gutter) if page.gutter else "",
        "aside": aside,
        "table": page.table,
        "draft": page.is_draft,
        "span": page.span,
        "rules": [_typeset(rule) for rule in rules],
        "frames": frames,
    }


def _typeset(rule: str) -> str:
    """Lines of LaTeX as HTML. MathML never wraps, so the two sides of each are set apart."""
    rule = re.sub(r"\\sum(\\nolimits)?", r"\\sum\\nolimits", rule)  # to keep each line low
    html = ""
    for line in rule.splitlines():
        sides = _BEFORE_MAIN_EQUALS.split(line, maxsplit=1)
        # The empty braces give an = at the start something to keep its distance from.
        html += "<span>" + "".join(maths("{}" + side) for side in sides) + "</span>"
    return html


def as_json(data: object) -> str:
    """The data as one string, since ipywidgets would walk every nested value in Python."""
    return msgspec.json.encode(data, enc_hook=_plain_value).decode()


def _plain_value(value: object) -> object:
    """A `Markup` as a str, and numpy's numbers and arrays as Python's."""
    return str(value) if isinstance(value, str) else np.asarray(value).tolist()


def player_script() -> str:
    """The player's files as one module, since there is no build step to follow imports."""
    parts = ("controls", "stage", "screen", "quiz", "player")
    return "\n".join([asset("widgets/keys.js"), *(asset(f"player/{part}.js") for part in parts)])


def player_head() -> Markup:
    """What a page needs once, however many players it holds."""
    script = player_script() + asset("player/offline.js")
    return Markup(
        f'<style>{asset("player/player.css")}</style><script type="module">{script}</script>'
    )


def offline_player(animation: Animation, reading: str, step: int = 0) -> Markup:
    """A player that holds all of its pages. The page that it is on needs `player_head`."""
    if len(animation) > MAX_FRAMES:
        raise InputError(
            f"This animation has {len(animation):,} steps; a page holds at most {MAX_FRAMES:,}. "
            "Export a shorter stretch of the observations."
        )
    readings = _kept_readings(animation, reading)
    pages = ((name, page) for name in readings for page in animation.pages(name))
    data = animation_data(animation, pages)
    data |= {"readings": readings, "step": step, "reading": reading}
    # A page brings the maths font only if it sees a formula, and packed ones cannot be seen.
    return Markup(f"<div data-hmm-player>{_data_element(as_json(data))}<math hidden></math></div>")


def _kept_readings(animation: Animation, chosen: str) -> list[str]:
    """Each reading makes the file larger, so a long animation keeps only the chosen one."""
    if len(animation) > OTHER_READINGS_UP_TO:
        return [chosen]
    rare = animation.rare_readings
    return [name for name in animation.readings if name == chosen or name not in rare]


def _data_element(json: str) -> str:
    """The <script> that carries the JSON to offline.js, compressed if it is large."""
    if len(json) > PACKED_FROM:
        packed = base64.b64encode(gzip.compress(json.encode(), 5, mtime=0)).decode()
        return f'<script type="application/gzip">{packed}</script>'
    # Only "</script" and "<!--" can end or disturb a script element.
    safe = json.replace("</", r"<\/").replace("<!", r"\u003c!")
    return f'<script type="application/json">{safe}</script>'
