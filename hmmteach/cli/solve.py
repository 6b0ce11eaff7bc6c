"""`hmmteach solve`: a worked solution in the terminal, or as a picture, animation or page."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from hmmteach import examples, modelfile
from hmmteach.core import HMM
from hmmteach.errors import InputError
from hmmteach.inputs.observations import Observed
from hmmteach.notation import ALGORITHMS, BOOKS, using

if TYPE_CHECKING:
    from hmmteach.views.player.animation import Animation

# The ways in which the player can write its numbers, which --reading chooses from.
READINGS = ("decimals", "fractions", "normalised", "logs", "symbols")


@click.command()
@click.argument("model_name", metavar="MODEL")
@click.argument("observations")
@click.option(
    "--algorithm",
    "-a",
    type=click.Choice([*ALGORITHMS, "em"], case_sensitive=False),
    default="forward",
    show_default=True,
)
@click.option(
    "--output",
    "-o",
    type=Path,
    metavar="FILE",
    help="An .svg, .pdf, .png, .tex (TikZ), .gif or .html file.",
)
@click.option(
    "--reading", type=click.Choice(READINGS, case_sensitive=False), help="How numbers are printed."
)
@click.option("--base", type=click.Choice(["2", "e", "10"]), help="Print logarithms to this base.")
@click.option("--notation", metavar="NAME", help=f"{', '.join(BOOKS)}, or a TOML file.")
@click.option(
    "--step", type=int, help="The step to draw, as the player counts. [default: the last]"
)
@click.option("--steps", help='"all", or such as "2-5,9", as slides: a .pdf, or Beamer\'s .tex.')
@click.option("--column", help="The heading or number of the column of a table to read.")
@click.option("--separator", help='Between its cells: ",", ";", "|", tab, space, none or wrapped.')
@click.option("--header", type=int, help="The line of its headings, or 0 if it has none.")
@click.option("--decimal", help='Its decimal mark: "." or ",".')
@click.option("--last-line", type=int, help="Its last line of data.")
@click.option("--empty-lines", help="What its empty rows are: missing, or skip.")
@click.option("--totals", help="What its rows of subtotals are: skip, or data.")
@click.option("--missing", help="What else it writes for a missing value, such as -999.")
@click.option("--order", help="The order of its rows in time: file, or reversed.")
@click.option("--sheet", help="The name of the workbook's sheet, if it is not the first.")
@click.option("--iterations", type=click.IntRange(1), default=10, show_default=True, help="For em.")
@click.option(
    "--overwrite", is_flag=True, help="Replace FILE even if it is not an unedited export."
)
def solve(
    model_name: str,
    observations: str,
    algorithm: str,
    output: Path | None,
    reading: str | None,
    base: str | None,
    notation: str | None,
    step: int | None,
    steps: str | None,
    iterations: int,
    overwrite: bool,
    **table: str | int | None,
) -> None:
    """Work an algorithm through, in the terminal or into a file.

    MODEL is a TOML file, or the name of an example such as casino. OBSERVATIONS are the symbols
    themselves, such as 6616, "normal cold dizzy", "13 14 8" or
    "(79, 3.6) (54, ?)", or a text, CSV, FASTA or GenBank file. For several
    features, the file's headings must name them.
    """
    from hmmteach.cli.observations import given_sequences
    from hmmteach.inputs.readings import Choices
    from hmmteach.views.results.worked import as_text, worked_solution
    from hmmteach.views.trellis.writers import reading_named

    reading = reading_named(reading, base)
    _check_steps_have_a_file(step, steps, output)
    if reading and algorithm == "em":
        raise InputError(
            "--reading and --base are for the trellis algorithms: em is always in decimals."
        )
    model = _model_named(model_name)
    if str(table["column"]).isdecimal():
        table["column"] = int(str(table["column"]))
    choices = Choices(
        table, column=table["column"] or list(map(str, model.emitter.features)) or None
    )
    sequences = given_sequences(model, observations, choices)
    if len(sequences) > 1 and algorithm != "em":
        raise InputError(
            f"{observations} holds {len(sequences)} sequences, but {algorithm} takes one."
        )
    click.get_current_context().with_resource(using(notation))  # until the command ends
    if output:
        from hmmteach.views.export.animations import save_animation

        animation = _animation(model, sequences, algorithm, iterations)
        save_animation(animation, output, step, reading, steps=steps, overwrite=overwrite)
        click.echo(f"Wrote {output}")
    elif algorithm == "em":
        from hmmteach.views.learning.em_tables import worked_em

        click.echo(as_text(worked_em(model, sequences, iterations)))
    else:
        click.echo(as_text(worked_solution(model, sequences[0], algorithm, reading)))


def _check_steps_have_a_file(step: int | None, steps: str | None, output: Path | None) -> None:
    """Refuse --step or --steps where no file is written that could show them."""
    if steps is not None and not output:
        raise InputError("--steps picks the steps of slides: give -o with a .pdf or .tex file.")
    if step is not None and (not output or output.suffix.lower() == ".gif"):
        raise InputError("--step picks the step of a picture or a page: give -o, and not a .gif.")


def _animation(
    model: HMM, sequences: list[Observed], algorithm: str, iterations: int
) -> "Animation":
    """The algorithm's animation. Only EM uses more than the first sequence."""
    if algorithm == "em":
        from hmmteach.views.learning.em_animation import EMAnimation

        return EMAnimation(model, sequences, iterations)
    from hmmteach.views.trellis.algorithms import ANIMATIONS

    return ANIMATIONS[algorithm](model, sequences[0])


def _model_named(name: str) -> HMM:
    """The model in the file with this name, or else the example with this name."""
    known = {key: value for key, value in vars(examples).items() if isinstance(value, HMM)}
    if Path(name).is_file():
        return modelfile.load(name)
    if name not in known:
        raise InputError(f"There is no file {name}, and the examples are {', '.join(known)}.")
    return known[name]
