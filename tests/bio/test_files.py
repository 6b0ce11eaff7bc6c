import gzip
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmmteach import InputError, bio
from hmmteach.bio import sequence_files as files
from hmmteach.bio.sequences import DATA, genetic_code
from tests.needs import needs

FASTA = ">one first record\nACGTN\nACG\n>two\nGGRY\n"
GENBANK = """\
LOCUS       DEMO                      24 bp    DNA     linear   BCT 01-JAN-2000
DEFINITION  Test data.
ACCESSION   DEMO
VERSION     DEMO.1
FEATURES             Location/Qualifiers
     CDS             1..9
                     /gene="abc"
     CDS             complement(join(12..14,19..24))
                     /locus_tag="t2"
     tRNA            3..20
ORIGIN
        1 atgaaatagc cttannnntt tcat
//
"""
STOCKHOLM = """\
# STOCKHOLM 1.0
#=GF ID demo
a/1-5  AC.d
b/1-4  A--.
#=GC RF xx..

a/1-5  EF
b/1-4  EX
#=GC RF xx
//
"""
CLUSTAL = """\
CLUSTAL W (1.83) multiple sequence alignment


a/1-5      AC-D 3
b/1-4      A--- 1
           *

a/1-5      EF 5
b/1-4      EX 3
           *:
"""
AS_SAVED = {
    "plain": str.encode,
    "gzipped": lambda text: gzip.compress(text.encode()),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "title": lambda text: f"My sequences, week 3\n\n{text}\n\n".encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "from a web page": lambda text: text.replace(" ", "\N{NO-BREAK SPACE}").encode(),
    "empty lines": lambda text: text.replace("\n", "\n\n").encode(),
}


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "no suffix"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize("form", AS_SAVED.values(), ids=AS_SAVED)
def test_each_format_reads_the_same_however_it_was_saved(saved, form):
    assert bio.read_sequences(saved(form(FASTA))) == [
        bio.Record("one", "ACGTNACG"),
        bio.Record("two", "GGRY"),
    ]
    [record] = bio.read_sequences(saved(form(GENBANK)))
    assert (record.name, record.sequence) == ("DEMO.1", "ATGAAATAGCCTTANNNNTTTCAT")
    assert {(gene.start, gene.end, gene.strand, gene.name) for gene in record.genes} == {
        (0, 9, 1, "abc"),
        (11, 14, -1, "t2"),
        (18, 24, -1, "t2"),
    }
    for text in (STOCKHOLM, CLUSTAL):
        alignment = bio.read_alignment(path := saved(form(text)))
        assert (alignment.names, list(alignment)) == (("a/1-5", "b/1-4"), ["AC-DEF", "A---EX"])
        assert bio.is_sequence_file(path)
    for a2m in (">a\nAcd.E-\n>b\nA...EF\n>c\n-klmEF\n", ">a\nAcdE-\n>b\nAEF\n>c\n-klmEF\n"):
        assert list(bio.read_alignment(saved(form(a2m)))) == ["ACD-E-", "A---EF", "-KLMEF"]


def test_alignments_read_as_biopython_wrote_them(saved):
    with gzip.open(DATA / "pfam_PF00041_fn3_seed.sto.gz", "rt") as file:
        written = needs("Bio.AlignIO").read(file, "stockholm")
    for form in ("stockholm", "clustal", "fasta"):
        alignment = bio.read_alignment(saved(format(written, form)))
        assert list(alignment) == list(bio.fn3()) == [str(row.seq).upper() for row in written]
        assert alignment.names == tuple(row.id for row in written)


def genbank(dna, feature):
    lines = "     CDS             " + ("\n" + " " * 21).join(feature.split()) + "\n"
    return f"LOCUS       X {len(dna)} bp\nFEATURES\n{lines}ORIGIN\n        1 {dna}\n//\n"


@pytest.mark.parametrize(
    ("dna", "feature", "expected"),
    [
        ("ctgaaataa", "1..9", ["MK"]),
        ("auuaaauaa", "1..9 /transl_table=11", ["MK"]),
        ("ttgaaataa", "<1..9", ["LK"]),
        ("cttgaaataa", "<1..10 /codon_start=2", ["LK"]),
        ("ttatttcaacc", "complement(1..>11) /codon_start=3", ["LK"]),
        ("atgtgataa", "1..9 /transl_table=4", ["MW"]),
        ("atgtgaaaa", '1..>9 /note="a /b" /transl_table=25', ["MGK"]),
        ("atgaccaattgtaa", "join(1..4, 7..14)", ["M", "L"]),
        ("ttacaattggtcat", "complement(join(1..8,11..14))", ["M", "L"]),
        ("ttacaattggtcat", "join(complement(11..14),complement(1..8))", ["M", "L"]),
        ("aattgtaa", "join(J00194.1:1..4,1..8)", ["L"]),
    ],
)
def test_proteins_follow_the_annotation(saved, dna, feature, expected):
    [record] = bio.read_sequences(saved(genbank(dna, feature)))
    assert [bio.protein(record.sequence, gene) for gene in record.genes] == expected


def test_the_genetic_codes_are_biopythons():
    for number, table in needs("Bio.Data.CodonTable").unambiguous_dna_by_id.items():
        if number not in (27, 28, 31):
            code = genetic_code(number)
            assert code.meanings == table.forward_table | dict.fromkeys(table.stop_codons, "*")
            assert set(code.starts) == set(table.start_codons)
    with pytest.raises(InputError, match="not 27"):
        bio.translate("ATG", 27)


@given(st.lists(st.text("ACGTNacgtn", min_size=1), min_size=1, max_size=4), st.integers(1, 9))
def test_no_letter_is_lost_to_wrapping_or_case(sequences, width):
    text = "".join(
        ">same name\n" + "".join(f"{s[at : at + width]}\n" for at in range(0, len(s), width))
        for s in sequences
    )
    records = files.as_records(text)
    assert [record.sequence for record in records] == [s.upper() for s in sequences]
    assert len({record.name for record in records}) == len(sequences)


def test_gaps_and_a_closing_star_are_not_letters(saved):
    path = saved(">a\nMK-L.V*\n;a comment\n>b\nMKAL~V*\n")
    assert [record.sequence for record in bio.read_sequences(path)] == ["MKLV", "MKALV"]
    assert list(bio.read_alignment(path)) == ["MK-L-V*", "MKAL-V*"]


def test_several_genbank_records(saved):
    records = bio.read_sequences(saved(GENBANK + GENBANK.replace("DEMO", "MORE")))
    assert [(r.name, r.genes[0].record) for r in records] == [("DEMO.1",) * 2, ("MORE.1",) * 2]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "not FASTA, GenBank, Stockholm or Clustal"),
        ("ACGT\n", "add a line such as"),
        ("ACGT" * 10 + "\n>two\nAC\n", "line 1 holds a sequence"),
        (">one\n>two\nAC\n", "'one' has no sequence"),
        (gzip.compress(FASTA.encode(), mtime=0)[:-12], "cut short"),
        (GENBANK[:-12], "cut short"),
        (GENBANK.replace("        1 atgaaatagc cttannnntt tcat\n", ""), "has no sequence"),
        (GENBANK.replace(" tcat", ""), "length 24, found 20"),
        (GENBANK.replace("1..9", "one..nine"), "place of the CDS 'abc'"),
        (STOCKHOLM.replace("EX", "E"), "cannot be read as Stockholm"),
        (CLUSTAL.replace("EX 3", "E"), "b/1-4 has 5 columns"),
        (CLUSTAL.replace("EX 3", "E X"), "not a name and then its letters"),
        (GENBANK.replace('gene="abc"', "codon_start=4"), "wrong /codon_start"),
    ],
)
def test_bad_files_are_refused_by_name_and_cause(saved, content, cause):
    with pytest.raises(InputError, match=f"no suffix: .*{cause}"):
        bio.read_sequences(saved(content))


def test_an_alignment_is_one_block_of_equal_rows(saved):
    with pytest.raises(InputError, match="two has 4 columns, but one has 8"):
        bio.read_alignment(saved(FASTA))
    with pytest.raises(InputError, match="several alignments"):
        bio.read_alignment(saved(STOCKHOLM * 2))


def test_the_size_limit_applies_once_unzipped(saved, monkeypatch):
    path = saved(gzip.compress(b">a\n" + b"A" * 997))
    monkeypatch.setattr(files, "MAX_BYTES", 1000)
    assert len(bio.read_sequences(path)[0].sequence) == 997
    monkeypatch.setattr(files, "MAX_BYTES", 999)
    with pytest.raises(InputError, match="limit"):
        bio.read_sequences(path)


def test_other_files_are_told_apart(saved, tmp_path):
    assert not bio.is_sequence_file(saved("6 6 1 6\n"))
    with pytest.raises(InputError, match="absent"):
        bio.is_sequence_file(tmp_path / "absent")


def test_the_shipped_data_has_its_published_sizes():
    genomes = (bio.lambda_phage(), bio.human_mhc(), bio.chlamydia())
    assert list(map(len, genomes)) == [48_502, 184_666, 1_042_519]
    assert list(map(len, (bio.fn3(), bio.kinases(), bio.chlamydia_genes()))) == [98, 38, 894]


def test_importing_loads_nothing_heavy():
    code = "import sys, hmmteach.bio; print({'Bio', 'numba', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_fastq_is_not_taken_for_fasta(tmp_path):
    (path := tmp_path / "reads.fq").write_text("@one\nACGT\n+\n>>II\n@two\nGG\n+\nII\n")
    with pytest.raises(ValueError, match="FASTQ"):
        bio.read_sequences(path)
