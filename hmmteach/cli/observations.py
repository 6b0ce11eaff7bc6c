"""Observations from the command line: the symbols or numbers themselves, or a file of them."""

import os
import re
from functools import partial

import click

from hmmteach import bio
from hmmteach.core import HMM
from hmmteach.errors import InputError
from hmmteach.inputs.datafiles import read_observed
from hmmteach.inputs.files import naming
from hmmteach.inputs.observations import Observed
from hmmteach.inputs.readings import Choices

_SEVERAL_COLUMNS = re.compile(r"\n  .*column=\[.*")
_ARGUMENT = re.compile(
    r",?( +)(column|separator|header|decimal|last_line|empty_lines|totals|missing|sheet|order)="
)


def given_sequences(model: HMM, given: str, choices: Choices) -> list[Observed]:
    """The sequences that an argument gives: it is either the observations or their file's name.

    Only a FASTA or GenBank file can give several. `choices` say how to read a table.
    """
    if not os.path.isfile(given):  # noqa: PTH113 (Path.is_file raises on a long sequence)
        try:
            return [model.observe(given)]
        except InputError:
            looks_like_a_path = re.search(r"[/\\]|\w\.[a-z]{2,5}$", given)
            if looks_like_a_path:
                raise InputError(f"There is no file {given}.") from None
            raise
    if not bio.is_sequence_file(given):
        try:
            observed = read_observed(given, model.symbols, choices, partial(click.echo, err=True))
        except InputError as error:
            message = _SEVERAL_COLUMNS.sub("", str(error))  # --column takes only one
            raise InputError(_ARGUMENT.sub(_as_option, message)) from None
        return [observed]
    sequences = []
    for record in bio.read_sequences(given):
        with naming(f"{given}, record {record.name}"):
            sequences.append(model.observe(record.sequence))
    return sequences


def _as_option(argument: re.Match[str]) -> str:
    """An argument in a message, such as last_line=, as the command line spells it."""
    return f"{argument[1]}--{argument[2].replace('_', '-')}="
