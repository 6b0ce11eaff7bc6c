"""Builders of ordinary HMMs for real sequences, and the sequences to try them on."""

from hmmteach.bio.comparison import Comparison, compare_genes, open_reading_frames
from hmmteach.bio.composition import (
    ISLAND_STATES,
    cpg_islands,
    cpg_islands_by_window,
    cpg_model,
    gc_content,
    pair_ratios,
)
from hmmteach.bio.datasets import chlamydia, chlamydia_genes, fn3, human_mhc, kinases, lambda_phage
from hmmteach.bio.genes import Prediction, find_genes
from hmmteach.bio.profiles import Hit, Profile, profile_from_alignment
from hmmteach.bio.sequence_files import is_sequence_file, read_alignment, read_sequences
from hmmteach.bio.sequences import (
    Alignment,
    Gene,
    Record,
    Region,
    protein,
    reverse_complement,
    runs,
    translate,
)
from hmmteach.bio.textbook import TextbookProfile, textbook_profile

__all__ = [
    "ISLAND_STATES",
    "Alignment",
    "Comparison",
    "Gene",
    "Hit",
    "Prediction",
    "Profile",
    "Record",
    "Region",
    "TextbookProfile",
    "chlamydia",
    "chlamydia_genes",
    "compare_genes",
    "cpg_islands",
    "cpg_islands_by_window",
    "cpg_model",
    "find_genes",
    "fn3",
    "gc_content",
    "human_mhc",
    "is_sequence_file",
    "kinases",
    "lambda_phage",
    "open_reading_frames",
    "pair_ratios",
    "profile_from_alignment",
    "protein",
    "read_alignment",
    "read_sequences",
    "reverse_complement",
    "runs",
    "textbook_profile",
    "translate",
]
