"""`hmmteach lab`: put the course in a work folder and open it."""

from pathlib import Path

import click

from hmmteach.cli.workfolder import deliver, shipped

DEFAULT_FOLDER = "hmm-course"
START_PAGE = "00-start.ipynb"


@click.command(options_metavar="[--copy-only]")
@click.argument("arguments", nargs=-1, metavar="[FOLDER] [-- JUPYTERLAB OPTIONS]")
@click.option("--copy-only", is_flag=True, help="Fill the folder, but do not start JupyterLab.")
def lab(arguments: tuple[str, ...], copy_only: bool) -> None:
    """Open the course in JupyterLab.

    The notebooks and exercises are copied to FOLDER (by default hmm-course) for you to work in.
    Files that you have changed are never overwritten.
    """
    has_folder = bool(arguments) and not arguments[0].startswith("-")
    folder = Path(arguments[0] if has_folder else DEFAULT_FOLDER).expanduser().resolve()
    for message in deliver(folder, shipped()):
        click.echo(message)
    click.echo(f"The course is in {folder}")
    if copy_only:
        return

    from jupyterlab.labapp import LabApp

    options = arguments[has_folder:]
    defaults = {
        "ServerApp.root_dir": folder,
        "LabApp.default_url": f"/lab/tree/{START_PAGE}",
        "MappingKernelManager.transport_encryption": "auto",  # or other users could listen in
    }
    unset = [f"--{name}={value}" for name, value in defaults.items() if name not in str(options)]
    LabApp.launch_instance(argv=[*unset, *options])
