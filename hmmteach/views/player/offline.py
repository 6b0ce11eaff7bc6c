"""The player in a plain page, with every frame inside it: no kernel and no network."""

from markupsafe import Markup

from hmmteach.core.errors import InputError
from hmmteach.views.player.film import Film
from hmmteach.views.player.payload import as_json, film_data
from hmmteach.views.text.style import asset

MAX_FRAMES = 20_000
ALL_READINGS_UP_TO = 400  # frames; a longer film keeps only the chosen reading


def player_script() -> str:
    """The player's files as one module, since there is no build step to follow imports."""
    parts = ("widgets/keys", "player/controls", "player/stage", "player/quiz", "player/player")
    return "\n".join(asset(f"{part}.js") for part in parts)


def player_head() -> Markup:
    """What a page needs once, however many players it holds."""
    script = player_script() + asset("player/offline.js")
    return Markup(
        f'<style>{asset("player/player.css")}</style><script type="module">{script}</script>'
    )


def offline_player(film: Film, reading: str, step: int = 0) -> Markup:
    if len(film) > MAX_FRAMES:
        raise InputError(
            f"This animation has {len(film):,} steps, and a page holds at most {MAX_FRAMES:,}. "
            "Export a shorter stretch of the observations."
        )
    readings = film.readings if len(film) <= ALL_READINGS_UP_TO else [reading]
    pages = [(name, page) for name in readings for page in film.pages(name)]
    data = film_data(film, pages) | {"readings": readings, "step": step, "reading": reading}
    # Only "</script" and "<!--" can end or disturb a script element.
    text = as_json(data).replace("</", r"<\/").replace("<!", r"\u003c!")
    return Markup(f'<div data-hmm-player><script type="application/json">{text}</script></div>')
