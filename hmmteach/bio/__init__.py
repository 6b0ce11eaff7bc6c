"""Builders of ordinary HMMs for real sequences, and the sequences to try them on."""

from hmmteach.bio.datasets import chlamydia, chlamydia_genes, fn3, human_mhc, kinases, lambda_phage
from hmmteach.bio.files import is_sequence_file, read_alignment, read_sequences
from hmmteach.bio.records import Alignment, Record, Region

__all__ = [
    "Alignment",
    "Record",
    "Region",
    "chlamydia",
    "chlamydia_genes",
    "fn3",
    "human_mhc",
    "is_sequence_file",
    "kinases",
    "lambda_phage",
    "read_alignment",
    "read_sequences",
]
