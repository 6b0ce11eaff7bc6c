"""The `hmmteach` command. Each subcommand imports what it needs only when it runs."""

import io
import sys
from typing import Any

import click

from hmmteach.cli.assign import assign
from hmmteach.cli.exam import exam
from hmmteach.cli.export import export
from hmmteach.cli.grade import grade
from hmmteach.cli.lab import lab
from hmmteach.cli.solve import solve
from hmmteach.errors import InputError


class Commands(click.Group):
    """The subcommands. A fault in the user's input is shown as a message, with no traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        """Run the subcommand that was asked for."""
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=Commands, commands=[lab, solve, export, assign, grade, exam])
@click.version_option(package_name="hmmteach")
def main() -> None:
    """An interactive course on hidden Markov models. Start with `hmmteach lab`."""
    # Redirected output on Windows has a legacy encoding, in which α and δ cannot be written.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")
