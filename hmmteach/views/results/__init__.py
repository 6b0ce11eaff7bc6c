"""Displays of what the core returns, and worked solutions."""

PUBLIC = {
    "all_paths": "paths",
    "beliefs": "plots",
    "compare_paths": "paths",
    "cost": "plots",
    "densities": "plots",
    "folded": "folding",
    "guessing_game": "game",
    "solution": "worked",
    "source": "source_code",
    "underflow": "plots",
}
