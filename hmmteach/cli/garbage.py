"""Keeping Python's garbage collector from slowing down the work on a large class."""

import gc

import click


def collect_garbage_rarely() -> None:
    """Look for reference cycles less often, until the present command ends.

    A class makes millions of small objects, and looking for cycles among them is slow.
    """
    thresholds = gc.get_threshold()
    gc.set_threshold(100_000)  # new objects between two looks
    click.get_current_context().call_on_close(lambda: gc.set_threshold(*thresholds))
