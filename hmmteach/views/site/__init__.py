"""Notebooks as a website: pages to read, and JupyterLite to run them in.

Start at `publish.Website.export`, which uses the other modules in this order:

    running         runs each notebook, while `watcher` notes the `files_used`
    privacy_check   refuses an export that could show something private
    page_body       turns a notebook into HTML, whose `links` are then made to work
    lite            gathers the files of the live site, from what `runtime` has prepared
    leftovers       removes what only an earlier export wrote

The live site is built from the wheels that are pinned in wheels.txt, and from Pyodide. It starts
quickly because nothing is installed or compiled in the browser, Python starts beside the interface,
and a package such as sympy is fetched only when it is imported. That depends on how the pinned
JupyterLite starts its kernel, so run tests/browser/test_live.py after changing a pin.
"""
