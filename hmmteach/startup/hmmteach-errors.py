# ruff: noqa: D100 (a docstring would become the __doc__ of the user's namespace)
# Installed with hmmteach, in etc/ipython/startup. IPython runs it at each start, in the user's
# own namespace, so it imports nothing new and leaves no name behind.
#
# A student may run a lesson's last cell first, when nothing has imported hmmteach. This lets
# hmmteach.cell_errors say what to run. Any other notebook gets IPython's usual traceback.


def _start_hmmteach(shell):
    import os
    import sys
    from pathlib import Path

    def may_be_the_course():
        notebook = Path(os.environ.get("JPY_SESSION_NAME", ""))
        try:
            if notebook.is_file():
                return b"hmmteach" in notebook.read_bytes()
            return Path(".hmmteach-course.json").exists()  # a work folder
        except OSError:
            return False

    def show(shell, kind, error, traceback, tb_offset=None):
        if "hmmteach" in sys.modules or may_be_the_course():
            from hmmteach import cell_errors

            cell_errors.show(shell, kind, error, traceback)
        else:
            shell.showtraceback((kind, error, traceback), running_compiled_code=True)

    if not shell.custom_exceptions:
        shell.set_custom_exc((NameError, ValueError), show)  # an InputError is a ValueError


_start_hmmteach(get_ipython())  # noqa: F821
del _start_hmmteach
