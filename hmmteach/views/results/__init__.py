"""Displays of what the core returns, and worked solutions."""

PUBLIC = {
    "all_paths": "strips",
    "beliefs": "plots",
    "compare_paths": "strips",
    "cost": "plots",
    "densities": "plots",
    "folded": "folding",
    "guessing_game": "game",
    "solution": "strips",
    "source": "source_code",
    "underflow": "plots",
}
