"""Pictures of genomes and protein families."""

PUBLIC = {
    "base_pairs": "composition_charts",
    "codon_usage": "gene_charts",
    "cpg_tables": "composition_charts",
    "gc_windows": "composition_charts",
    "gene_diagram": "state_diagrams",
    "lengths": "gene_charts",
    "logo": "profile_charts",
    "profile": "state_diagrams",
    "reading_frames": "gene_charts",
    "row_as_path": "state_diagrams",
    "scores": "profile_charts",
    "tracks": "track_view",
}
