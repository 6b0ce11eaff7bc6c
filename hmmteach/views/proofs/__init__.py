"""Verdicts, proofs and identities, the independence explorer, and the checker for typed claims."""

PUBLIC = {"independence": "explorer", "checker": "typed", "find_the_error": "typed"}
