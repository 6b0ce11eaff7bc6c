"""The command line, run as `python -m hmmteach`."""

from hmmteach.cli import main

main(prog_name="hmmteach")
