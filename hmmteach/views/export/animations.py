"""An animation as a file: one step as a picture, several as slides or a GIF, or the player."""

import io
import itertools
import operator
import re
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from markupsafe import Markup

from hmmteach.errors import InputError
from hmmteach.inputs.files import PathLike
from hmmteach.inputs.safe_write import check_replaceable, write_export
from hmmteach.progress import with_progress
from hmmteach.views.drawing.scene import Group, Scene, Text, scaled
from hmmteach.views.drawing.tikz import latex_text, tikz_picture
from hmmteach.views.export.saving import STILLS, checked_suffix, save_still
from hmmteach.views.html.style import document
from hmmteach.views.player.animation import NARROWEST_CAPTION, Animation, Page, printed
from hmmteach.views.player.offline import offline_player, player_head

Steps: TypeAlias = str | Iterable[int]

FORMATS = (*STILLS, ".gif", ".html")
GIF_FRAMES = 150  # a longer animation goes a column at a time,
MAX_GIF_FRAMES = 700  # up to this many
MAX_SLIDES = 500
SLIDE = 960, 540  # in points: 16 : 9, at the size that slide programs use
BEAMER_PICTURE = 415, 178  # the points that a 16 : 9 frame has left under its title and formula

_BEAMER = r"""\documentclass[aspectratio=169]{beamer}
\usepackage{tikz}
\usefonttheme[onlymath]{serif}
\setbeamertemplate{navigation symbols}{}
\setbeamersize{text margin left=6mm, text margin right=6mm}
\begin{document}
% To use this in your own talk, copy the frame. It needs only the package tikz.
\begin{frame}[t]{TITLE}
\centering
OVERLAYS\end{frame}
\end{document}
"""
_OVERLAY = r"""\only<%d>{\parbox[c][30pt]{\linewidth}{\centering\small\sbox0{%s}%%
\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi}\par\nointerlineskip
\scalebox{%.3f}{%%
%s}}%%
"""


def save_animation(
    animation: Animation,
    path: PathLike,
    step: int | None = None,
    reading: str | None = None,
    *,
    steps: Steps | None = None,
    overwrite: bool = False,
) -> None:
    """A still shows `step`, by default the last. A page opens at it, by default the first."""
    suffix, reading = checked_suffix(path, FORMATS), animation.checked_reading(reading)
    if steps is not None and (step is not None or suffix not in (".pdf", ".tex", ".gif")):
        raise InputError("Give one step, or else several for a .pdf, .tex or .gif file.")
    check_replaceable(path, overwrite)
    chosen = None if steps is None else chosen_steps(animation, steps)
    if suffix == ".gif":
        write_export(path, _gif(animation, reading, chosen), overwrite)
    elif suffix == ".html":
        player = offline_player(animation, reading, animation.checked_step(step or 0))
        heading = Markup('<h1 class="hmm-unseen">{}</h1>').format(animation.title)
        write_export(path, document(animation.title, heading + player, player_head()), overwrite)
    elif chosen:
        slides = _pdf_slides if suffix == ".pdf" else _beamer
        write_export(path, slides(animation.title, _pages(animation, reading, chosen)), overwrite)
    else:
        save_still(animation.still(-1 if step is None else step, reading), path, overwrite)


def chosen_steps(animation: Animation, steps: Steps) -> list[int]:
    """Read "all", "2-5, 9" or a list of numbers, as the player counts."""
    if isinstance(steps, str):
        text = steps.strip().lower().replace("all", f"0-{len(animation) - 1}")
        runs = []
        for part in re.sub(r"\s*[-–]\s*", "-", text).replace(",", " ").split():
            found = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", part)
            if not found or int(found[1]) > int(found[2] or found[1]):
                raise InputError(f'The steps are "all", or such as "2-5, 9"; not {steps!r}.')
            runs.append(range(int(found[1]), int(found[2] or found[1]) + 1))
        steps = itertools.chain(*runs)
    try:
        chosen = list(map(operator.index, itertools.islice(steps, MAX_SLIDES + 1)))
    except TypeError:
        raise InputError(f'The steps are "all", or a list of numbers; not {steps!r}.') from None
    chosen = list(map(animation.checked_step, chosen))
    if not 0 < len(chosen) <= MAX_SLIDES:
        raise InputError(f"Choose from 1 to {MAX_SLIDES} of the {len(animation):,} steps.")
    return chosen


def _pages(animation: Animation, reading: str, steps: Sequence[int]) -> list[tuple[Page, int]]:
    """Each step with its page. Neighbouring steps mostly share one."""
    pages: list[tuple[Page, int]] = []
    for step in with_progress(steps, "Drawing", len(steps)):
        is_drawn = pages and step in pages[-1][0].frames
        pages.append((pages[-1][0] if is_drawn else animation.printed_page(step, reading), step))
    return pages


def _same_size(scenes: Iterable[Scene]) -> list[Scene]:
    """So that the picture stands still from one step to the next."""
    scenes = list(scenes)
    width, height = max(s.width for s in scenes), max(s.height for s in scenes)
    return [Scene(width, height, scene.shapes, scene.description) for scene in scenes]


def _fitted(
    pages: Sequence[tuple[Page, int]], width: float, height: float, with_rule: bool
) -> tuple[list[Scene], float]:
    """The slides and their scale. Where they are too tall, a wider caption may need fewer lines."""
    tried = []
    for least in (NARROWEST_CAPTION, 1.3 * NARROWEST_CAPTION):
        scenes = _same_size(printed(*page, True, with_rule, least) for page in pages)
        across, down = width / scenes[0].width, height / scenes[0].height
        tried.append((scenes, min(across, down)))
        if across < 1.2 * down:
            break
    return max(tried, key=operator.itemgetter(1))


def _pdf_slides(title: str, pages: Sequence[tuple[Page, int]]) -> bytes:
    from hmmteach.views.drawing.figure import pdf

    (width, height), top, slides = SLIDE, 56, []
    scenes, scale = _fitted(pages, width - 20, height - top - 6, with_rule=True)
    for scene in scenes:
        picture = Group(scaled(scene, scale).shapes, (width - scale * scene.width) / 2, top)
        heading = Text(26, 32, title, 26, "accent", "start", bold=True)
        slides.append(Scene(width, height, [heading, picture], scene.description))
    return pdf(*slides)


def _beamer(title: str, pages: Sequence[tuple[Page, int]]) -> str:
    (scenes, scale), overlays = _fitted(pages, *BEAMER_PICTURE, with_rule=False), []
    for number, ((page, step), scene) in enumerate(zip(pages, scenes, strict=True), 1):
        rules = r"\qquad".join(f"${line}$" for line in page.frames[step].rule.splitlines())
        overlays.append(_OVERLAY % (number, rules, scale / 0.75, tikz_picture(scene).rstrip()))
    return _BEAMER.replace("TITLE", latex_text(title)).replace("OVERLAYS", "".join(overlays))


def _gif(animation: Animation, reading: str, steps: Sequence[int] | None) -> bytes:
    from PIL import Image

    from hmmteach.views.drawing.figure import image

    if steps is None:
        sizes = (size for count, size in animation.groups for _ in range(count))
        ends = [end - 1 for end in itertools.accumulate(sizes)]
        steps = ends if len(animation) > GIF_FRAMES else range(len(animation))
    if len(steps) > MAX_GIF_FRAMES:
        raise InputError(
            f"The GIF would have {len(steps):,} frames; the limit is {MAX_GIF_FRAMES}. "
            "Export a shorter stretch, or an .html player."
        )
    scenes = _same_size(printed(*page) for page in _pages(animation, reading, steps))
    first, *others = (
        image(scene).quantize(method=Image.Quantize.FASTOCTREE)
        for scene in with_progress(scenes, "Painting", len(scenes))
    )
    file, milliseconds = io.BytesIO(), [1200] * len(others) + [4000]
    first.save(
        file,
        "GIF",
        save_all=True,
        append_images=others,
        duration=milliseconds,
        loop=0,
        optimize=False,
    )
    return file.getvalue()
