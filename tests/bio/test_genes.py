import re
from urllib.parse import unquote

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hmmteach as ht
from hmmteach import bio
from hmmteach.bio import genes as finder
from hmmteach.bio.sequences import bases
from hmmteach.bio.triplets import triplets
from tests.benchmarks.genes import prodigal
from tests.needs import needs

Seq = needs("Bio.Seq").Seq
GENOME = bio.chlamydia()
PIECE = GENOME[1_200:61_200]


@pytest.fixture(scope="module")
def found():
    return bio.find_genes(GENOME)


def places(genes):
    return [(gene.start, gene.end, gene.strand) for gene in genes]


def check_well_formed(genes):
    sequences = {record.name: record.sequence for record in genes.records}
    for gene in genes:
        assert 0 <= gene.start < gene.end <= len(sequences[gene.record])
        coding = Seq(sequences[gene.record][gene.start : gene.end])
        codons = re.findall("...", str(coding if gene.strand == 1 else coding.reverse_complement()))
        assert 3 * len(codons) == gene.length >= 90
        stops = [n for n, codon in enumerate(codons) if bio.translate(codon, genes.code) == "*"]
        assert stops == [len(codons) - 1] * gene.has_stop
        assert not gene.has_start or codons[0] in ("ATG", "GTG", "TTG")


def test_chlamydia_is_predicted_about_as_well_as_by_prodigal(found):
    ours = bio.compare_genes(found, bio.chlamydia_genes())
    theirs = bio.compare_genes(prodigal(found.records), bio.chlamydia_genes())
    assert ours.f1 > max(0.98, theirs.f1 - 0.005)
    assert ours.same_start > 0.88 * len(ours.right)
    check_well_formed(found)


def test_training_and_overlaps_each_help(found):
    def f1(genes):
        return bio.compare_genes(genes, bio.chlamydia_genes()).f1

    apart = bio.find_genes(GENOME, overlaps=False)
    assert f1(apart) < f1(bio.find_genes(GENOME, rounds=0)) < f1(found)
    assert (apart.model.J, found.model.J) == (11, 40)


def test_the_genes_are_on_the_cores_viterbi_path_of_an_ordinary_model(found):
    assert type(found.model) is ht.HMM and found.model.row_sums == "check"
    path = ht.viterbi(found.model, found.triplets).path
    for gene in (gene for gene in found if gene.has_stop):
        assert ("+stop" in path[gene.end - 3]) if gene.strand == 1 else "−stop" in path[gene.start]


def test_a_genes_bits_are_the_emission_ratio_of_two_paths(found):
    gene, model = found[2], found.model
    states = ["+start", "+2", "+3", *["+codon", "+2", "+3"] * (gene.length // 3 - 2), "+stop"]
    o = found.triplets.values[gene.start : gene.end - 2]
    ratios = model.emission[list(map(model.states.index, states)), o] / model.emission[0, o]
    assert gene.bits == pytest.approx(np.log2(ratios).sum())


def test_the_other_strand_gives_the_mirror_image():
    mirrored = [
        bio.Region(len(PIECE) - end, len(PIECE) - start, -strand)
        for start, end, strand in places(bio.find_genes(bio.reverse_complement(PIECE)))
    ]
    result = bio.compare_genes(mirrored, bio.find_genes(PIECE))
    assert result.f1 == 1 and result.same_start >= len(mirrored) - 1  # two starts nearly tie


@pytest.mark.parametrize(
    "written",
    [
        str.lower,
        list,
        Seq,
        lambda dna: dna.replace("T", "U"),
        lambda dna: "\r\n".join(re.findall(".{1,60}", dna)),
        lambda dna: f">sequence1 from a web page\n{dna}\n",
        lambda dna: [dna],
    ],
)
def test_the_same_dna_written_another_way(written):
    assert bio.find_genes(written(PIECE)) == bio.find_genes(PIECE)


def test_one_uncertain_base_keeps_a_gene_and_a_long_run_cuts_it():
    whole = max((g for g in bio.find_genes(PIECE) if g.strand == 1), key=lambda gene: gene.length)
    at = whole.start + 900
    assert places([whole])[0] in places(bio.find_genes(PIECE[:at] + "N" + PIECE[at + 1 :]))
    cut = bio.find_genes(PIECE[:at] + "n" * 100 + PIECE[at + 100 :])
    [rest] = [gene for gene in cut if gene.end == whole.end]
    assert (rest.start, rest.has_start, rest.has_stop) == (at + 102, False, True)
    for genes in (
        cut,
        bio.find_genes(PIECE[: at + 2]),
        bio.find_genes([PIECE[: at + 1], PIECE[:9_000]]),
    ):
        [head] = [gene for gene in genes if gene.start == whole.start]
        assert (head.end, head.has_start, head.has_stop) == (at, True, False)
        assert bio.protein(PIECE, head) == bio.protein(PIECE, whole)[:300]
    assert not any(gene.start < at + 100 and at < gene.end for gene in cut)


@pytest.mark.parametrize("strand", [1, -1])
def test_a_contig_inside_a_gene_is_a_gene_without_either_end(strand):
    inner = GENOME[2_207:3_407]
    genes = bio.find_genes([PIECE, inner if strand == 1 else bio.reverse_complement(inner)])
    [gene] = [gene for gene in genes if gene.record == "sequence2"]
    assert (gene.length, gene.strand, gene.has_start, gene.has_stop) == (
        1_197,
        strand,
        False,
        False,
    )
    assert genes.proteins()[-1] == bio.translate(inner[2:])
    assert f"partial=true;start_range=.,{gene.start + 1};end_range={gene.end},." in genes.gff3()


def recoded(freed, synonym, size=150_000):
    """Chlamydia's genes with a stop codon put to use for half of the copies of another codon."""
    dna, rng = GENOME[:size], np.random.default_rng(0)
    for gene in (gene for gene in bio.chlamydia_genes() if gene.end <= size):
        turn = str if gene.strand == 1 else bio.reverse_complement
        codons = re.findall("...", turn(dna[gene.start : gene.end]))
        swap = {freed: ("TAA", "TAA"), synonym: (synonym, freed)}
        coding = "".join(swap[c][rng.integers(2)] if c in swap else c for c in codons)
        dna = dna[: gene.start] + turn(coding) + dna[gene.start + len(coding) :]
    return dna


@pytest.mark.parametrize(
    ("code", "freed", "synonym"), [(4, "TGA", "TGG"), (25, "TGA", "GGA"), (15, "TAG", "CAG")]
)
def test_the_genetic_code_is_found_from_the_genome(code, freed, synonym):
    dna, usual = recoded(freed, synonym), bio.find_genes(GENOME[:150_000])
    genes = bio.find_genes(dna)
    assert (usual.code, genes.code) == (11, code)
    assert bio.compare_genes(genes, usual).f1 > 0.93
    assert len({*genes.proteins()} & {*usual.proteins()}) > 0.75 * len(usual)
    assert bio.compare_genes(bio.find_genes(dna, code=11), usual).f1 < 0.8
    assert f"transl_table={code}" in genes.gff3()
    check_well_formed(genes)


def test_other_dna_keeps_the_usual_code():
    pieces = [GENOME[at : at + 3_000] for at in range(0, 10**6, 50_000)]
    assert {bio.find_genes(dna).code for dna in (bio.lambda_phage(), bio.human_mhc(), *pieces)} == {
        11
    }


def test_short_contigs_train_together_and_keep_their_own_coordinates(found):
    contigs = [GENOME[at : at + 2_000] for at in range(0, 200_000, 2_000)]
    genes = bio.find_genes(contigs)
    check_well_formed(genes)
    shifted = [
        bio.Region(gene.start + shift, gene.end + shift, gene.strand)
        for gene in genes
        if gene.has_stop
        for shift in [2_000 * (int(gene.record.removeprefix("sequence")) - 1)]
    ]
    result = bio.compare_genes(shifted, [gene for gene in found if gene.end <= 200_000])
    assert result.precision > 0.95 and result.recall > 0.88


def test_one_short_contig_needs_no_training_data():
    assert places(bio.find_genes(GENOME[1_700:3_600])) == [(93, 396, 1), (407, 1_883, 1)]


pieces = st.builds(lambda at, n: GENOME[at : at + n], st.integers(0, 10**6), st.integers(1, 900))
contigs = st.lists(
    pieces | st.text("ACGTN", min_size=1) | st.just("N" * 12), min_size=1, max_size=4
)


@given(st.lists(contigs.map("".join), min_size=1, max_size=3), st.booleans())
def test_any_dna_gives_well_formed_genes(records, overlaps):
    check_well_formed(bio.find_genes(records, overlaps=overlaps))


@given(st.lists(st.sampled_from(["A", "C", "G", "T", "ATG", "CAC", "AGGAGG", "CCTC"]), min_size=3))
def test_triplets_and_their_stars_are_their_definition(parts):
    def stars(read, n):
        before = ("-" * 16 + read)[n : n + 12]
        marks = [
            "".join(
                "x" if base == wanted else " "
                for base, wanted in zip(before[k : k + 6], "AGGAGG", strict=True)
            )
            for k in range(7)
        ]
        longest = max(len(run) for line in marks for run in line.split(" "))
        return "*" * (min(longest, 5) - 2) * (read[n : n + 3] in ("ATG", "GTG", "TTG"))

    dna = "".join(parts)
    other, last = bio.reverse_complement(dna), len(dna) - 3
    expected = [dna[n : n + 3] + stars(dna, n) + stars(other, last - n) for n in range(last + 1)]
    assert triplets([bases(dna)]).labels == [*expected, "N", "N"]


def test_gff3_counts_from_one_and_escapes_names(tmp_path):
    genes = bio.find_genes([bio.Record("a b;c\t%", PIECE), bio.Record("é", GENOME[:3_000])])
    (tmp_path / "genes.gff3").write_text("an earlier annotation")
    with pytest.raises(ValueError, match="already exists"):
        genes.write_gff3(tmp_path / "genes.gff3")
    genes.write_gff3(tmp_path / "genes.gff3", overwrite=True)
    version, *lines = (tmp_path / "genes.gff3").read_text(encoding="ascii").splitlines()
    assert version == "##gff-version 3"
    assert lines[:2] == [
        "##sequence-region a%20b%3Bc%09%25 1 60000",
        "##sequence-region %C3%A9 1 3000",
    ]
    for line, gene in zip(lines[2:], genes, strict=True):
        name, _, kind, start, end, _, strand, phase, attributes = line.split("\t")
        assert (unquote(name), kind, phase) == (gene.record, "CDS", "0")
        assert (int(start) - 1, int(end), int(strand + "1")) == places([gene])[0]
        assert attributes.split(";")[:2] == [f"ID={gene.name}", *["partial=true"] * gene.partial]


def test_proteins_are_biopythons_bacterial_translations(found):
    for gene, protein in zip(found[1:100], found.proteins()[1:100], strict=True):
        coding = Seq(GENOME[gene.start : gene.end])
        coding = coding if gene.strand == 1 else coding.reverse_complement()
        assert protein == coding.translate(table=11, cds=True)


def test_open_reading_frames_and_marking():
    frames = bio.open_reading_frames("CATGGTGAAATAACTTATTTCATC", min_length=9)
    assert places(frames) == [(1, 13, 1), (14, 23, -1)]
    result = bio.compare_genes(
        frames, [bio.Region(4, 13, 1), bio.Region(14, 23, 1), bio.Region(0, 9, -1)]
    )
    assert (result.precision, result.recall, result.f1, result.same_start) == (0.5, 1 / 3, 0.4, 0)


def test_marking_keeps_records_apart():
    here, there = (bio.Region(0, 90, 1, record=name) for name in "ab")
    assert bio.compare_genes([here], [here, there]).missed == (there,)


@pytest.mark.parametrize(
    ("dna", "cause"),
    [
        ("", "empty"),
        ([], "empty"),
        (["ACGT", "ACET"], "sequence2: 'E' at position 2"),
        ("genome.fa.gz", "read_sequences"),
        (None, "string of letters"),
    ],
)
def test_bad_input_is_refused(dna, cause):
    with pytest.raises(ht.InputError, match=cause):
        bio.find_genes(dna)


def test_the_size_limit_from_both_sides(monkeypatch):
    monkeypatch.setattr(finder, "MAX_BASES", 100)
    assert bio.find_genes("N" * 100) == []
    with pytest.raises(ht.InputError, match="101 bases; the limit is 100"):
        bio.find_genes("A" * 101)
