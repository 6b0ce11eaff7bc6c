import openpyxl
import pytest

from hmmteach import InputError
from hmmteach.homework.classroom.roster import read_roster
from hmmteach.homework.classroom.students import known_ids
from hmmteach.inputs.delimited import MAX_ROWS
from tests.classroom.platforms import LANGUAGES, Moodle, Person

CLASS = [("007", "Test Åe"), ("12", "Test, B")]


def read(tmp_path, text):
    (path := tmp_path / "roster.csv").write_bytes(text.encode() if isinstance(text, str) else text)
    return [(student.id, student.name) for student in read_roster(path)]


@pytest.mark.parametrize(
    "text",
    [
        'id,name\n007,Test Åe\n12,"Test, B"\n',
        "\ufeffID;Name\r\n007;Test Åe\r\n12;Test, B\r\n;\r\n",
        "sep=;\nStudent ID;Full name;Group\n007;Test Åe;1\n\n12;Test, B;\n",
        "Class list, autumn\n\n\tname\tid\r\t Test  A\u030ae \t007\r\tTest, B\t12\r",
        'First name,Last name,ID number\nTest,Åe,="007"\n"Test,",B,12\nTest,Åe,\'007\n',
        "id;name\r\n007;Test Åe\r\n12;Test, B\r\n".encode("cp1252"),
        "id\tname\r\n007\tTest Åe\r\n12\tTest, B\r\n".encode("utf-16"),
        "id;name\n007;Test Åe\x00\n12.0;Test, B",
        'id, name\n007, Test Åe\nid, name\n12, "Test, B"',
    ],
)
def test_a_roster_as_people_save_it(tmp_path, text):
    assert read(tmp_path, text) == CLASS


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Class list"], [], ["Id", "Name"], CLASS[0], [12, "Test, B"]):
        book.active.append(row)
    book.save(tmp_path / "roster.xlsx")
    assert [(s.id, s.name) for s in read_roster(tmp_path / "roster.xlsx")] == CLASS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("id,name\n", "no students"),
        ("1,Test A\n2,Test B\n", "header"),
        ("id,name\n1,Test A\n01,Test B\n", "row 3: 01 is also the id of Test A"),
        ("id,name\n1,Test A\n,Test B\n", r"row 3 \(Test B\) has no id"),
        ("id,name\n1,Test A\nTotal,\n", "no name"),
        ("id,name\n1,Test, A\n", "row 2 has more cells"),
        ("id,name\n1.23457E+11,Test A\n", "rounded"),
        ("name\nTest A\nTest A\n", "Add an id"),
        ('id,name\n1,"Test A\n2,Test B\n3,Test C\n', "row 2 opens a quote"),
        ('id,name\n1,Test A\n2,"Test B\n', "row 3 opens a quote"),
        ('id,name\n1,"Test A\n2,Test B\n3,"Test, C"\n', "row 2 opens a quote"),
        ('id,name\n1,"Test A\n2,Test B"\n3,Test C\n', "row 2 has a quote that runs on"),
        pytest.param("id\n" + "1\n" * MAX_ROWS, "limits", id="long"),
    ],
)
def test_an_unclear_roster_is_refused_with_its_row(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    ("shown", "first", "second"),
    [
        (["email"], ["a@example.org"], ["b@example.org"]),
        (["student_id", "email"], ["5001", "a@example.org"], ["b@example.org"]),
        (["username", "email"], ["ta", "a@example.org"], ["tb", "b@example.org"]),
        (
            ["username", "student_id", "email"],
            ["5001", "ta", "a@example.org"],
            ["tb", "b@example.org"],
        ),
        ([], [], []),
    ],
)
def test_moodles_worksheet_gives_the_same_ids_in_every_language(
    tmp_path, language, shown, first, second
):
    people = [
        Person(40, "Test", "A", "5001", "a@example.org", "ta"),
        Person(41, "Test", "B", "", "b@example.org", "tb"),
    ]
    students = read_roster(Moodle(people, language, shown).export(tmp_path / "roster.csv"))
    assert [student.name for student in students] == ["Test A", "Test B"]
    assert [known_ids(student) for student in students] == [first, second]


@pytest.mark.parametrize(
    ("first", "second", "known"),
    [
        ("a@example.org,0701", "b@example.org,0702", ["a@example.org"]),  # then a telephone
        ("0701,Fysik", "0702,Kemi", []),  # a telephone or an ID number
        ("Fysik,a@example.org", "Fysik,b@example.org", ["a@example.org"]),
        ("Fysik,tutor@example.org", "Fysik,tutor@example.org", []),
        ("5001,a@example.org", "5002,ask at the desk", []),
    ],
)
def test_a_translated_column_is_an_id_only_beyond_doubt(tmp_path, first, second, known):
    (path := tmp_path / "roster.csv").write_text(
        "Identifierare,Hela namnet,Ett,Två,Status,Betyg,Maximalt betyg,Ändrad\n"
        f"Deltagare40,Test A,{first},Inskickad,,10,-\n"
        f"Deltagare41,Test B,{second},Inskickad,,10,-\n",
        encoding="utf-8",
    )
    assert known_ids(read_roster(path)[0]) == known


@pytest.mark.parametrize(
    ("text", "known"),
    [
        ("id,name,a,b,c,d,year\nstudent1,Test A,,,,,2027\nstudent2,Test B,,,,,2027", ["student1"]),
        ("Identifier,Full name\nParticipant 40,Test A\n", []),
        ("name\nTest A\n", ["Test A"]),
    ],
)
def test_a_plain_id_is_not_taken_for_a_participant_number(tmp_path, text, known):
    (path := tmp_path / "roster.csv").write_text(text, encoding="utf-8")
    assert known_ids(read_roster(path)[0]) == known


def test_an_edited_german_worksheet_does_not_pass_for_a_plain_roster(tmp_path):
    people = [Person(40, "Test", "A", "5001", "a@example.org"), Person(41, "Test", "B", "5002")]
    path = Moodle(people, "German").export(tmp_path / "roster.csv")
    text = path.read_text(encoding="utf-8-sig")
    with pytest.raises(InputError, match=r"row 4 \(Summe\) has no name"):
        read(tmp_path, text + "Summe\n")
    path.write_text("".join(f"Gruppe,{line}\n" for line in text.splitlines()), encoding="utf-8")
    assert [known_ids(student) for student in read_roster(path)] == [[], []]
