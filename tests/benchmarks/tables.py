"""Reading 200,000 rows, beside pandas.read_csv. Run: python tests/benchmarks/tables.py"""

import csv
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import hmmteach as ht

N = 200_000
rng = np.random.default_rng(0)
COLUMNS = {
    "t": np.arange(N),
    "date": pd.date_range("2000-01-01", periods=N, freq="h"),
    "count": rng.poisson(12, N),
    "x": rng.normal(size=N),
    "y": rng.normal(50, 9, N).round(2),
    "gappy": np.where(rng.random(N) < 0.05, np.nan, rng.normal(50, 9, N).round(2)),
    "sky": rng.choice(["sun", "rain", "light rain"], N),
}
# The columns in the file, those that are read, and how pandas writes and reads it.
CASES = {
    "counts alone": (["count"], "count", {}),
    "17 digits alone": (["x"], "x", {}),
    "words alone": (["sky"], "sky", {}),
    "numbered counts": (["t", "count"], "count", {}),
    "dated words": (["date", "sky"], "sky", {}),
    "missing values": (["t", "gappy"], "gappy", {}),
    "all quoted": (["t", "sky", "y"], "y", {"quoting": csv.QUOTE_ALL}),
    "Windows line ends": (["t", "y"], "y", {"lineterminator": "\r\n"}),
    "spaces": (["t", "y"], "y", {"sep": " "}),
    "decimal commas": (["t", "y"], "y", {"sep": ";", "decimal": ","}),
    "decimal commas alone": (["y"], "y", {"sep": ";", "decimal": ","}),
    "one of seven columns": (list(COLUMNS), "y", {}),
    "three of seven columns": (list(COLUMNS), ["count", "x", "y"], {}),
    "three of three columns": (["count", "x", "y"], ["count", "x", "y"], {}),
}


def milliseconds(read):
    times = []
    for _ in range(5):
        start = time.process_time()
        read()
        times.append(time.process_time() - start)
    return 1000 * min(times)


def main():
    print(f"{'':24}{'ours, ms':>10}{'pandas, ms':>12}{'ratio':>7}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "data.csv"
        for name, (written, wanted, options) in CASES.items():
            table = pd.DataFrame({column: COLUMNS[column] for column in written})
            table.to_csv(path, index=False, **options)
            options.pop("lineterminator", None)  # which read_csv finds by itself
            read = ht.read_observations(path, wanted)
            np.testing.assert_array_equal(getattr(read, "values", read), table[wanted].to_numpy())
            ours = milliseconds(partial(ht.read_observations, path, wanted))
            theirs = milliseconds(partial(pd.read_csv, path, **options))
            print(f"{name:24}{ours:10.1f}{theirs:12.1f}{ours / theirs:7.1f}")


if __name__ == "__main__":
    main()
