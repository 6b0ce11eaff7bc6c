"""`hmmteach export`: notebooks as a website."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from hmmteach.cli.listing import echo_reasons
from hmmteach.course import shipped
from hmmteach.errors import InputError
from hmmteach.inputs.listing import listed

if TYPE_CHECKING:
    from hmmteach.views.site.publish import ExportReport


@click.command()
@click.argument("notebooks", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--output", "-o", type=Path, default="hmm-site", show_default=True, metavar="FOLDER")
@click.option("--live", is_flag=True, help="Add JupyterLite: real notebooks, run in the browser.")
@click.option("--notation", metavar="BOOK", help="For your own notebooks: a book or a TOML file.")
@click.option("--overwrite", is_flag=True, help="Replace pages even if they have been edited.")
@click.option(
    "--allow",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="A file or folder that export asked about, and that you have checked. It can be repeated.",
)
def export(
    notebooks: tuple[Path, ...],
    output: Path,
    live: bool,
    notation: str | None,
    overwrite: bool,
    allow: tuple[Path, ...],
) -> None:
    """Turn notebooks into linked pages with working players.

    Give notebooks or folders of them, or nothing for the whole course. Each notebook is run, so
    export only those that you trust. The pages need no Python and no network.

    Name any other file that a notebook links to, such as your slides, to publish it. With --live,
    the files that a notebook reads from its folder are published too, and so is any that you name.

    An export that could show a key, marks, a roster or a graded set's solutions is refused.
    """
    from hmmteach.views.site.privacy_check import PrivateError
    from hmmteach.views.site.publish import Website

    paths = _files_given(notebooks)
    site = Website(output, live, notation, overwrite, allow)
    try:
        report = site.export(paths) if paths else site.export_course()
    except PrivateError as error:
        earlier = site.private_files()
        if earlier:
            raise InputError(
                f"{error}\n\n{output} is unchanged, and already holds files that are or may be "
                f"private: {listed(earlier)}. Do not upload it. The next export that succeeds "
                "removes those that an export wrote."
            ) from None
        raise
    if notation and not paths:
        click.echo("The course's own lessons keep the lecture's notation, as their prose does.")
    _echo_report(report)
    if report.still_private:
        click.echo(f"WARNING: {output} still holds files that are or may be private.", err=True)
        echo_reasons({name: str(why) for name, why in report.still_private.items()}, err=True)
        click.echo(
            "They were not removed, because a person may have added or edited them. "
            "Move them out before you upload the folder.",
            err=True,
        )
    elif live:
        click.echo(f"Upload {output}, or try it here with: python -m http.server -d {output}")
    else:
        click.echo(f"Open {output / 'index.html'}, or upload the whole folder.")


def _files_given(arguments: tuple[Path, ...]) -> list[Path]:
    """The files that were named, with each folder replaced by the notebooks in it."""
    paths = []
    for argument in arguments:
        if argument.is_dir():
            paths += sorted(argument.glob("*.ipynb"))
        else:
            paths.append(argument)
    if arguments and not any(path.suffix == ".ipynb" for path in paths):
        raise InputError(f"There are no notebooks in {arguments[0]}.")
    return paths


def _echo_report(report: "ExportReport") -> None:
    """Say what the export published, what it could not link, and what it removed or kept."""
    from hmmteach.privacy.guard import shown

    course = shipped()
    own = [name for name in report.published if name not in course]
    if own:
        click.echo(f"Anyone who can open the site can read: {', '.join(own)}")
    for path, links in report.dead_links.items():
        click.echo(f"In {shown(path)}, these links lead to nothing on the site: {', '.join(links)}")
    if report.dead_links:
        click.echo("To publish a file that is linked to, name it in the command too.")
    for path in report.without_solutions:
        click.echo(
            f"The pages show the questions of {shown(path)}, but not its solutions. If it is never "
            "graded, put the line `practice = true` at the top of the set to show them."
        )
    if report.removed:
        click.echo(f"Removed what only an earlier export published: {listed(report.removed)}.")
        click.echo("If any of it is private, remove it from your server and git's history too.")
    if report.edited_pages:
        pages = listed(report.edited_pages)
        click.echo(f"Kept from an earlier export, because someone edited it: {pages}.")
