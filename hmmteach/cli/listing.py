"""Telling the user about files, in the terminal."""

from collections import defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING

import click

from hmmteach.inputs.listing import listed

if TYPE_CHECKING:
    from hmmteach.inputs.safe_write import Folder


def echo_reasons(reasons: Mapping[str, str], err: bool = False) -> None:
    """Print a line for each reason, such as "is hidden", after the files that it is about."""
    by_reason = defaultdict(list)
    for name, reason in sorted(reasons.items()):
        by_reason[reason].append(name)
    for reason, names in by_reason.items():
        subject = "it" if len(names) == 1 else "each"
        click.echo(f"  {listed(names)}: {subject} {reason}.", err=err)


def echo_set_aside(written: "Folder") -> None:
    """Say where each of the user's own files went that a command would have overwritten."""
    for _, path in written.kept:
        click.echo(f"A file that you had made or changed was in the way. It is now {path}.")
