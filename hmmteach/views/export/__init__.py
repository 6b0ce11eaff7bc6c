"""Taking pictures, solutions and notebooks out of JupyterLab."""

PUBLIC = {"save": "saving", "figure": "saving"}
