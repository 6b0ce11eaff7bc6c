"""Displays of what the core returns, and worked solutions."""

PUBLIC = {
    **dict.fromkeys(("solution", "all_paths", "compare_paths"), "tables"),
    **dict.fromkeys(("beliefs", "cost", "underflow"), "plots"),
}
