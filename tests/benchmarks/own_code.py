"""How often `check_function` is right about a student's code.

Each folded solution is also written in other honest styles, and each of those programs is mutated
by every edit in tests/own_code/mutants.py. Each is checked as its lesson checks it. A separate
judge, with its own inputs and its own versions of the mistakes, says whether it is really right,
and whether each cause that the verdict names is true.

Name tasks, such as `forward`, to run only those. `--folded` mutates only the folded solutions, and
`--all` prints every diagnosis. Whatever the check gets wrong is always printed.
"""

import sys
from collections import Counter

from tabulate import tabulate

from hmmteach.homework import MISTAKES
from tests.own_code.measuring import all_mutants, measured, ways
from tests.own_code.tasks import tasks

SHARES = (
    "wrong mutants caught",
    "equivalent ones passed",
    "styles passed",
    "named mistakes true",
    "other causes true",
)


def counted(name, options):
    counts = Counter()
    styles = [(style, None, source) for style, source in ways(name).items()]
    mutated = all_mutants(name, ["folded"] if "--folded" in options else ways(name))
    for style, edit, source in [*styles, *mutated]:
        if (result := measured(name, source)) is None:
            continue
        share = SHARES[result.is_right] if edit else "styles passed"
        counts[share, result.passes == (result.is_right or not edit)] += 1
        for cause, is_true in result.diagnoses.items():
            counts[
                "named mistakes true" if cause in MISTAKES else "other causes true", is_true
            ] += 1
        if not result.is_sound or ("--all" in options and result.diagnoses):
            print("" if result.is_sound else "UNSOUND", name, style, edit, *result, sep=" | ")
    return counts


def main(arguments):
    names = [name for name in tasks() if name in arguments] or tasks()
    counts = {name: counted(name, arguments) for name in names}
    counts["all"] = sum(counts.values(), Counter())
    rows = [
        [name, *(f"{c[share, True]:,} of {c[share, True] + c[share, False]:,}" for share in SHARES)]
        for name, c in counts.items()
    ]
    print(tabulate(rows, ["task", *SHARES], "github"))


if __name__ == "__main__":
    main(sys.argv[1:])
