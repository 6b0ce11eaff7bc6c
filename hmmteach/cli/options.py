"""Kinds of argument, and options, that several subcommands share."""

from pathlib import Path

import click

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
EXISTING_PATH = click.Path(exists=True, path_type=Path)  # a file or a folder
FOLDER = click.Path(file_okay=False, path_type=Path)

notation_option = click.option(
    "--notation", help="A book, such as rabiner, or a TOML file. By default the set's own."
)
