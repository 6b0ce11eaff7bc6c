"""The sequences that come with the course. `data/README.md` credits them."""

import csv
from functools import cache

from hmmteach.bio.sequence_files import read_alignment, read_sequences
from hmmteach.bio.sequences import DATA, Alignment, Region

_STRANDS = {"+": 1, "-": -1}


@cache
def _genome(file_name: str) -> str:
    [record] = read_sequences(DATA / file_name)
    return record.sequence


def lambda_phage() -> str:
    """The genome of phage lambda, from NCBI RefSeq NC_001416.1.

    Returns
    -------
    str
        Its 48,502 bases.

    Examples
    --------
    >>> from hmmteach import bio
    >>> bio.lambda_phage()[:12]
    'GGGCGGCGACCT'
    """
    return _genome("lambda_NC_001416.fa.gz")


def human_mhc() -> str:
    """Part of the human MHC class III region on chromosome 6, from GenBank AF129756.1.

    Returns
    -------
    str
        Its 184,666 bases.

    Examples
    --------
    >>> from hmmteach import bio
    >>> len(bio.human_mhc())
    184666
    """
    return _genome("human_mhc_AF129756.fa.gz")


def chlamydia() -> str:
    """The genome of the bacterium Chlamydia trachomatis, from Stephens et al. (1998).

    Returns
    -------
    str
        Its 1,042,519 bases.

    Examples
    --------
    >>> from hmmteach import bio
    >>> len(bio.chlamydia())
    1042519
    """
    return _genome("chlamydia.fa.gz")


def chlamydia_genes() -> list[Region]:
    """The coding sequences in the published annotation of the genome that `chlamydia` gives.

    Returns
    -------
    list of Region
        The place and the strand of each.

    Examples
    --------
    >>> from hmmteach import bio
    >>> len(bio.chlamydia_genes())
    894
    """
    with (DATA / "chlamydia.cds.tsv").open(encoding="utf-8", newline="") as file:
        return [
            Region(int(row["start"]), int(row["end"]), _STRANDS[row["strand"]])
            for row in csv.DictReader(file, delimiter="\t")
        ]


def fn3() -> Alignment:
    """The seed alignment of the fibronectin type III domain, from Pfam PF00041.20.

    Returns
    -------
    Alignment
        Its 98 sequences.

    Examples
    --------
    >>> from hmmteach import bio
    >>> bio.fn3()
    <Alignment of 98 rows>
    """
    return read_alignment(DATA / "pfam_PF00041_fn3_seed.sto.gz")


def kinases() -> Alignment:
    """The seed alignment of the protein kinase domain, from Pfam PF00069.24.

    Returns
    -------
    Alignment
        Its 38 sequences.

    Examples
    --------
    >>> from hmmteach import bio
    >>> bio.kinases()
    <Alignment of 38 rows>
    """
    return read_alignment(DATA / "pfam_PF00069_pkinase_seed.sto.gz")
