"""An animation as a file: one step as a picture, several as slides or a GIF, or the player."""

import io
import itertools
import operator
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from markupsafe import Markup

from hmmteach.errors import InputError
from hmmteach.inputs.files import PathLike
from hmmteach.inputs.safe_write import check_replaceable, write_export
from hmmteach.progress import with_progress
from hmmteach.views.drawing.scene import Group, Scene, Text, scaled
from hmmteach.views.drawing.tikz import POINTS_PER_PIXEL, latex_text, tikz_picture
from hmmteach.views.export.saving import STILLS, checked_suffix, save_still
from hmmteach.views.html.style import document
from hmmteach.views.player.animation import Animation, Page
from hmmteach.views.player.offline import offline_player, player_head
from hmmteach.views.player.printing import NARROWEST_CAPTION, printed

Steps: TypeAlias = str | Iterable[int]

FORMATS = (*STILLS, ".gif", ".html")
MOST_STEPS_ONE_BY_ONE = 150  # the GIF of a longer animation goes a column at a time
MAX_GIF_FRAMES = 700
GIF_MILLISECONDS, LAST_GIF_MILLISECONDS = 1200, 4000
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
# One slide: its number, its formulas (shrunk if they are too wide), a scale and its picture.
_OVERLAY = r"""\only<%d>{\parbox[c][30pt]{\linewidth}{\centering\small\sbox0{%s}%%
\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi}\par\nointerlineskip
\scalebox{%.3f}{%%
%s}}%%
"""


class PagedStep(NamedTuple):
    """A step, and the page that it is drawn on."""

    page: Page
    step: int


class Slides(NamedTuple):
    """Scenes of one size, and the scale at which they fill a slide."""

    scenes: list[Scene]
    scale: float


def save_animation(
    animation: Animation,
    path: PathLike,
    step: int | None = None,
    reading: str | None = None,
    *,
    steps: Steps | None = None,
    overwrite: bool = False,
) -> None:
    """Write the animation in the format that the path's ending names.

    A picture shows `step`, by default the last. A web page opens at it, by default the first.
    """
    suffix = checked_suffix(path, FORMATS)
    reading = animation.checked_reading(reading)
    if steps is not None and (step is not None or suffix not in (".pdf", ".tex", ".gif")):
        raise InputError("Give one step, or else several for a .pdf, .tex or .gif file.")
    check_replaceable(path, overwrite)
    chosen = None if steps is None else chosen_steps(animation, steps)
    if suffix == ".gif":
        write_export(path, _gif(animation, reading, chosen or _gif_steps(animation)), overwrite)
    elif suffix == ".html":
        write_export(path, _web_page(animation, reading, step or 0), overwrite)
    elif chosen:
        write_slides = _pdf_slides if suffix == ".pdf" else _beamer_slides
        slides = write_slides(animation.title, _with_pages(animation, reading, chosen))
        write_export(path, slides, overwrite)
    else:
        save_still(animation.still(-1 if step is None else step, reading), path, overwrite)


def chosen_steps(animation: Animation, steps: Steps) -> list[int]:
    """Read "all", "2-5, 9" or a list of numbers, as the player counts."""
    numbers = _steps_in_text(steps, len(animation)) if isinstance(steps, str) else steps
    try:  # One too many is enough to refuse, and a range may be huge.
        chosen = [operator.index(step) for step in itertools.islice(numbers, MAX_SLIDES + 1)]
    except TypeError:
        raise InputError(f'The steps are "all", or a list of numbers; not {steps!r}.') from None
    chosen = [animation.checked_step(step) for step in chosen]
    if not 0 < len(chosen) <= MAX_SLIDES:
        raise InputError(f"Choose from 1 to {MAX_SLIDES} of the {len(animation):,} steps.")
    return chosen


def _steps_in_text(text: str, count: int) -> Iterable[int]:
    """For "2-5, 9" these are 2, 3, 4, 5 and 9. For "all" they run up to count − 1."""
    tidied = text.strip().lower().replace("all", f"0-{count - 1}")
    tidied = re.sub(r"\s*[-–]\s*", "-", tidied).replace(",", " ")
    refusal = f'The steps are "all", or such as "2-5, 9"; not {text!r}.'
    ranges = []
    for part in tidied.split():
        found = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", part)
        if not found:
            raise InputError(refusal)
        first = int(found[1])
        last = int(found[2] or first)
        if first > last:
            raise InputError(refusal)
        ranges.append(range(first, last + 1))
    return itertools.chain(*ranges)


def _web_page(animation: Animation, reading: str, step: int) -> str:
    player = offline_player(animation, reading, animation.checked_step(step))
    heading = Markup('<h1 class="hmm-unseen">{}</h1>').format(animation.title)
    return document(animation.title, heading + player, player_head())


def _with_pages(animation: Animation, reading: str, steps: Sequence[int]) -> list[PagedStep]:
    """Each step with its page. Neighbouring steps mostly share one, which is drawn only once."""
    paged = []
    page = None
    for step in with_progress(steps, "Drawing", len(steps)):
        if page is None or step not in page.frames:
            page = animation.printed_page(step, reading)
        paged.append(PagedStep(page, step))
    return paged


def _same_size(scenes: Sequence[Scene]) -> list[Scene]:
    """The scenes, all as large as the largest, so that nothing jumps from one to the next."""
    width = max(scene.width for scene in scenes)
    height = max(scene.height for scene in scenes)
    return [Scene(width, height, scene.shapes, scene.description) for scene in scenes]


def _fitted(steps: Sequence[PagedStep], width: float, height: float, with_rule: bool) -> Slides:
    """The steps as slides that are as large as the room allows."""

    def slides(caption_width: float) -> Slides:
        scenes = [
            printed(page, step, for_slide=True, with_rule=with_rule, caption_width=caption_width)
            for page, step in steps
        ]
        scenes = _same_size(scenes)
        return Slides(scenes, min(width / scenes[0].width, height / scenes[0].height))

    narrow = slides(NARROWEST_CAPTION)
    has_width_to_spare = width / narrow.scenes[0].width >= 1.2 * narrow.scale
    if not has_width_to_spare:
        return narrow
    wide = slides(1.3 * NARROWEST_CAPTION)  # a wider caption may need fewer lines
    return wide if wide.scale > narrow.scale else narrow


def _pdf_slides(title: str, steps: Sequence[PagedStep]) -> bytes:
    from hmmteach.views.drawing.figure import pdf

    width, height = SLIDE
    top = 56  # the room for the heading
    heading = Text(26, 32, title, 26, "accent", "start", bold=True)
    scenes, scale = _fitted(steps, width - 20, height - top - 6, with_rule=True)
    slides = []
    for scene in scenes:
        picture = scaled(scene, scale)
        centred = Group(picture.shapes, (width - picture.width) / 2, top)
        slides.append(Scene(width, height, [heading, centred], scene.description))
    return pdf(*slides)


def _beamer_slides(title: str, steps: Sequence[PagedStep]) -> str:
    """One frame with an overlay for each step. LaTeX itself sets the general formulas."""
    scenes, scale = _fitted(steps, *BEAMER_PICTURE, with_rule=False)
    overlays = ""
    for index, (page, step) in enumerate(steps):
        rules = r"\qquad".join(f"${line}$" for line in page.frames[step].rule.splitlines())
        picture = tikz_picture(scenes[index]).rstrip()
        overlays += _OVERLAY % (index + 1, rules, scale / POINTS_PER_PIXEL, picture)
    return _BEAMER.replace("TITLE", latex_text(title)).replace("OVERLAYS", overlays)


def _gif_steps(animation: Animation) -> Sequence[int]:
    """Every step, or of a long animation the last step of each column."""
    if len(animation) <= MOST_STEPS_ONE_BY_ONE:
        return range(len(animation))
    sizes = []  # the number of frames in each column
    for count, size in animation.groups:
        sizes += [size] * count
    return [end - 1 for end in itertools.accumulate(sizes)]


def _gif(animation: Animation, reading: str, steps: Sequence[int]) -> bytes:
    from PIL import Image

    from hmmteach.views.drawing.figure import image

    if len(steps) > MAX_GIF_FRAMES:
        raise InputError(
            f"The GIF would have {len(steps):,} frames; the limit is {MAX_GIF_FRAMES}. "
            "Export a shorter stretch, or an .html player."
        )
    paged = _with_pages(animation, reading, steps)
    scenes = _same_size([printed(page, step) for page, step in paged])
    first, *others = (
        image(scene).quantize(method=Image.Quantize.FASTOCTREE)
        for scene in with_progress(scenes, "Painting", len(scenes))
    )
    file = io.BytesIO()
    first.save(
        file,
        "GIF",
        save_all=True,
        append_images=others,
        duration=[GIF_MILLISECONDS] * len(others) + [LAST_GIF_MILLISECONDS],
        loop=0,
        optimize=False,
    )
    return file.getvalue()
