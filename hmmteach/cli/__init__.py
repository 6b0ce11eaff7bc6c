"""The `hmmteach` command. Each subcommand imports what it needs only when it runs."""

from typing import Any

import click

from hmmteach.cli.lab import lab
from hmmteach.core.errors import InputError


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=Commands, commands=[lab])
@click.version_option(package_name="hmmteach")
def main() -> None:
    """An interactive course on hidden Markov models. Start with `hmmteach lab`."""
