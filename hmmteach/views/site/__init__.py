"""Notebooks as a website: pages to read, and JupyterLite to run them in.

Start at `publish.Website.export`, which uses the other modules in this order:

    running         runs each notebook, while `watcher` notes the `files_used`
    privacy_check   refuses an export that could show something private
    page_body       turns a notebook into HTML, whose `links` are then made to work
    lite            gathers the files of the live site, from what `runtime` has prepared
    leftovers       removes what only an earlier export wrote
"""
