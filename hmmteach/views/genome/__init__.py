"""Pictures of genomes and protein families."""

PUBLIC = {
    "base_pairs": "charts",
    "codon_usage": "charts",
    "cpg_tables": "charts",
    "gc_windows": "charts",
    "gene_diagram": "genediagram",
    "lengths": "charts",
    "logo": "logos",
    "profile": "profilediagram",
    "scores": "charts",
    "tracks": "browser",
}
