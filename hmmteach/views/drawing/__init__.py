"""Pictures as data (`scene`, `chart`), and their renderers (`svg`, `figure`, `tikz`)."""
