"""Held-out members and real non-members of a family, for the tests and the benchmark."""

from functools import cache

from hmmteach import bio

# Where the genes start that hold a true member. HMMER finds the same three kinases, and no other.
TRUE_MEMBERS = {"fn3": (), "kinases": (161736, 334227, 769030)}


@cache
def chlamydia_proteins():
    return {gene.start: bio.protein(bio.chlamydia(), gene) for gene in bio.chlamydia_genes()}


def non_members(family):
    return [p for start, p in chlamydia_proteins().items() if start not in TRUE_MEMBERS[family]]


def folds(alignment, count=5):
    """Pairs of the rows to train on and the proteins held out. Every row is held out once."""
    for fold in range(count):
        kept = [row for index, row in enumerate(alignment) if index % count != fold]
        yield kept, [row.replace("-", "") for row in alignment[fold::count]]
