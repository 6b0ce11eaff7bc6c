"""The real sequences that come with the course. `data/README.md` credits them."""

import csv
from functools import cache
from pathlib import Path

from hmmteach.bio.files import read_alignment, read_sequences
from hmmteach.bio.records import Alignment, Region

DATA = Path(__file__).parent / "data"


@cache
def _genome(name: str) -> str:
    [record] = read_sequences(DATA / name)
    return record.sequence


def lambda_phage() -> str:
    """The genome of phage lambda: 48,502 bases."""
    return _genome("lambda_NC_001416.fa.gz")


def human_mhc() -> str:
    """184,666 bases of the human MHC class III region, on chromosome 6."""
    return _genome("human_mhc_AF129756.fa.gz")


def chlamydia() -> str:
    """The genome of the bacterium Chlamydia trachomatis: 1,042,519 bases."""
    return _genome("chlamydia.fa.gz")


def chlamydia_genes() -> list[Region]:
    """The coding sequences in that genome's published annotation."""
    with (DATA / "chlamydia.cds.tsv").open(encoding="utf-8", newline="") as file:
        return [
            Region(int(row["start"]), int(row["end"]), int(row["strand"] + "1"))
            for row in csv.DictReader(file, delimiter="\t")
        ]


def fn3() -> Alignment:
    """Pfam's seed alignment of the fibronectin type III domain: 98 sequences."""
    return read_alignment(DATA / "pfam_PF00041_fn3_seed.sto.gz")


def kinases() -> Alignment:
    """Pfam's seed alignment of the protein kinase domain: 38 sequences."""
    return read_alignment(DATA / "pfam_PF00069_pkinase_seed.sto.gz")
