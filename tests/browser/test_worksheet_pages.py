"""The pages that work with no Python: a worksheet, the class's page, and marking by hand."""

import json
import random
from pathlib import Path

import pytest
from playwright.sync_api import expect

from hmmteach.homework.classroom.assignment import load_assignment
from hmmteach.homework.problems.answers import parse_answers
from tests.browser.lab import PHONE
from tests.classroom.handing_in import PROBLEMS, RELEASED, handed_in
from tests.classroom.platforms import Moodle, Person, canvas_frame
from tests.homework.simulated import answers, run

ROSTER = "id,name,email\n007,Test Zoë,Zoë@example.org\n1002,Test B,b@example.org\n"
NO_STORAGE = "Object.defineProperty(window, 'localStorage', { get() { throw new Error() } })"
CONTROLS = ":is(input, select, textarea, button, a):visible"
PREVIEW = "This is only a preview"


@pytest.fixture
def work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("roster.csv").write_text(ROSTER, encoding="utf-8")
    run("assign", "sample-assignment", "roster.csv", "--seed", "1", "-o", "hw")
    assignment = load_assignment("hw")
    return [answers(assignment, paper)["answers"] for paper in assignment.papers]


@pytest.fixture
def context(browser):
    with browser.new_context() as context:
        yield context


def visit(page, name):
    page.on("request", lambda asked: asked.url.startswith("http") and pytest.fail(asked.url))
    page.goto(Path("hw", name).absolute().as_uri())
    return page


def own(page, student="007"):
    return visit(page, f"worksheets/sample-assignment-{student}.html")


def field(page, problem, box):
    return page.locator(f'[data-id="{problem}"] [data-box="{box}"]')


def enter(page, typed, touch=False):
    boxes = [(problem, *pair) for problem in typed for pair in typed[problem].items()]
    random.Random(0).shuffle(boxes)
    for problem, name, text in boxes:
        if (box := field(page, problem, name)).evaluate("box => box.tagName") == "SELECT":
            box.select_option(text)
        elif touch:
            box.tap()
            expect(box).to_be_focused()
            box.fill(text)  # taps as quick as these count as double taps, which swallow keys
        else:
            box.focus()
            page.keyboard.type(text)


def download(page, label="Download answers"):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).click()
    started.value.save_as(name := started.value.suggested_filename)
    return name


def marks():
    return Path("hw/marks/marks.csv").read_text(encoding="utf-8")


def test_the_class_page_from_an_id_to_full_marks_by_touch(touch, work):
    page = visit(touch, "class.html")
    for typed in ("1003", " ZOË@example.org"):
        page.get_by_label("Your student id").clear()
        page.get_by_label("Your student id").press_sequentially(typed)
        page.get_by_role("button", name="Open my worksheet").tap()
        expect(page.get_by_text("No worksheet has the id")).to_be_visible(visible=typed == "1003")
    enter(page, work[0], touch=True)
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    page.reload()
    assert "1 of 2" in run("grade", "hw", download(page))
    assert "007,Test Zoë,marked,20" in marks()
    assert "altered" not in Path("hw/marks/attention.csv").read_text(encoding="utf-8")

    page.get_by_role("button", name="Change id").tap()
    page.get_by_label("Your student id").press_sequentially("1002")
    page.keyboard.press("Enter")
    expect(field(page, "weather", "a:0,0")).to_have_value("")


def test_empty_boxes_are_pointed_out_and_a_file_moves_to_another_device(context, browser, work):
    page, twin, other = own(context.new_page()), own(context.new_page()), context.new_page()
    enter(page, {"weather": work[0]["weather"]})
    enter(twin, {"dna": work[0]["dna"]})
    expect(field(page, "dna", "a:0,0")).to_have_value(work[0]["dna"]["a:0,0"])
    expect(field(own(other, "1002"), "weather", "a:0,0")).to_have_value("")
    page.get_by_role("button", name="Download answers").click()
    page.get_by_role("link", name="3a").click()
    expect(field(page, "training", "a:0,0")).to_be_focused()
    name = download(page, "Download anyway")
    saved = parse_answers(Path(name).read_text(encoding="utf-8")).answers
    assert saved == {problem: work[0][problem] for problem in ("weather", "dna")}

    other.set_input_files("[type=file]", name)
    expect(other.get_by_text("answers to another worksheet")).to_be_visible()
    with browser.new_page() as elsewhere:
        enter(own(elsewhere), {"weather": {"a:0,0": "mine"}})
        elsewhere.set_input_files("[type=file]", name)
        elsewhere.get_by_role("button", name="Keep the page’s").click()
        elsewhere.reload()
        expect(field(elsewhere, "weather", "a:0,0")).to_have_value("mine")
        expect(field(elsewhere, "dna", "b:0,0")).to_have_value(work[0]["dna"]["b:0,0"])


def test_a_browser_that_stores_nothing_says_so_at_once(context, work):
    context.add_init_script(NO_STORAGE)
    page = own(context.new_page())
    expect(page.get_by_text("will not keep your answers")).to_be_in_viewport()
    enter(page, work[0])
    run("grade", "hw", download(page))
    assert "marked,20" in marks()


def test_the_class_page_in_firefox(firefox, work):
    with firefox.new_page() as page:
        visit(page, "class.html").get_by_label("Your student id").press_sequentially("7")
        page.keyboard.press("Enter")
        enter(page, {"weather": {"a:0,0": "3/50"}})
        page.reload()
        expect(field(page, "weather", "a:0,0")).to_have_value("3/50")


def test_an_unreadable_box_is_marked_by_hand(context, work):
    work[0]["weather"]["b:0,0"] = "about a half?"
    enter(page := own(context.new_page()), work[0])
    run("grade", "hw", name := download(page))
    assert "held,," in marks()
    expect(visit(page, "marks/by-hand.html").get_by_text("about a half?").first).to_be_visible()
    page.get_by_label("Mark for").press_sequentially("0,5")
    page.get_by_label("Comment for").press_sequentially('- say "which"')
    page.reload()
    Path(download(page, "Download marks")).rename("hw/by-hand.csv")
    run("grade", "hw", name)
    assert "overridden,19.5" in marks()
    expect(
        visit(page, "marks/feedback/sample-assignment-007.html").locator("main")
    ).to_contain_text('mark. - say "which"')


def framed(page, name, **options):
    Path("frame.html").write_text(canvas_frame(name, **options), encoding="utf-8")
    page.goto(Path("frame.html").absolute().as_uri())
    return page.frame_locator("iframe")


@pytest.mark.parametrize("engine", ["browser", "firefox"])
@pytest.mark.parametrize("name", ["class.html", "worksheets/sample-assignment-007.html"])
def test_in_canvass_frame_a_page_says_what_to_do_and_has_no_control(request, work, engine, name):
    with request.getfixturevalue(engine).new_page() as page:
        frame = framed(page, f"hw/{name}")
        expect(frame.get_by_text("Download this file")).to_be_visible()
        expect(frame.locator(CONTROLS)).to_have_count(0)
        expect(visit(page, name).locator(CONTROLS).first).to_be_visible()
        expect(page.get_by_text(PREVIEW)).to_be_hidden()
        expect(page.get_by_text("inside another page")).to_have_count(0)


def test_a_policy_that_blocks_scripts_gives_the_preview_too(context, work):
    path = Path("hw/class.html")
    policy = """<head><meta http-equiv="Content-Security-Policy" content="script-src 'none'">"""
    path.write_bytes(path.read_bytes().replace(b"<head>", policy.encode(), 1))
    page = visit(context.new_page(), "class.html")
    expect(page.get_by_text(PREVIEW)).to_be_visible()
    expect(page.locator(CONTROLS)).to_have_count(0)


def test_answers_are_carried_out_of_a_frame_that_blocks_downloads_and_storage(context, work):
    page = context.new_page()
    frame = framed(page, "hw/worksheets/sample-assignment-007.html", sandbox="allow-scripts")
    expect(frame.get_by_text("inside another page")).to_be_in_viewport()
    expect(frame.get_by_text("will not keep your answers")).to_be_in_viewport()
    field(frame, "weather", "a:0,0").fill("3/50")
    for label in ("Download answers", "Download anyway", "I got no file"):
        frame.get_by_role("button", name=label).click()
    expect(frame.get_by_label("Your answers, to copy")).to_be_focused()
    page.keyboard.press("ControlOrMeta+C")

    outside = own(context.new_page())
    field(outside, "weather", "b:0,0").press("ControlOrMeta+V")
    expect(field(outside, "weather", "a:0,0")).to_have_value("3/50")
    expect(field(outside, "weather", "b:0,0")).to_have_value("")


def test_the_page_and_the_notebook_give_the_same_readable_file(context, firefox, work):
    work[0]["weather"]["b:0,0"] = odd = '</span><img src="x"> &amp;  é'
    enter(page := own(context.new_page()), work[0])
    from_page = Path(download(page)).rename("from-page.html")
    name, from_notebook = handed_in(load_assignment("hw").papers[0], work[0])
    assert parse_answers(from_page.read_text(encoding="utf-8")) == parse_answers(from_notebook)
    assert parse_answers(from_notebook).answers == work[0]

    shown = []
    for file in (from_page.name, name):
        frame = framed(page, file)
        expect(frame.locator(f"img, {CONTROLS}")).to_have_count(0)
        assert frame.locator('[data-hmm-box="weather/b:0,0"]').inner_text() == odd
        shown.append(frame.locator("main").inner_text())
    assert shown[0] == shown[1]

    with firefox.new_page() as elsewhere:
        own(elsewhere).set_input_files("[type=file]", Path(name).absolute())
        expect(field(elsewhere, "weather", "b:0,0")).to_have_value(odd)


def test_open_answers_runs_nothing_and_refuses_half_a_page(context, work):
    name, text = handed_in(load_assignment("hw").papers[0], work[0])
    Path("half.html").write_text(text[: text.rindex("<span data-hmm-box")], encoding="utf-8")
    page = own(context.new_page())
    page.set_input_files("[type=file]", "half.html")
    expect(page.get_by_text("half.html is not an answers file, or it is damaged")).to_be_visible()
    active = '<img src="x" onerror="top.ran = 1"><script>top.ran = 1</script>'
    Path(name).write_text(text + active, encoding="utf-8")
    page.set_input_files("[type=file]", name)
    expect(field(page, "dna", "a:0,0")).to_have_value(work[0]["dna"]["a:0,0"])
    assert page.evaluate("window.ran") is None


def test_saving_the_worksheet(context, work):
    """Ctrl+S gives the answers. A copy from the browser's menu is not marked, and still works."""
    page = visit(context.new_page(), "class.html")
    page.get_by_label("Your student id").fill("007")
    page.keyboard.press("Enter")
    enter(page, work[0])
    with page.expect_download() as started:
        page.keyboard.press("ControlOrMeta+s")
    assert started.value.suggested_filename == "sample-assignment-007-answers.html"

    Path("hw/007.html").write_text(page.content(), encoding="utf-8")
    assert "007.html: The file is the worksheet itself" in run("grade", "hw", "hw/007.html")
    frame = framed(page, "hw/007.html")
    expect(frame.get_by_text(PREVIEW)).to_be_visible()
    expect(frame.locator(CONTROLS)).to_have_count(0)
    copy = visit(context.new_page(), "007.html")
    expect(copy.get_by_label("Your student id")).to_be_visible()
    expect(copy.locator("[data-box]")).to_have_count(0)


def test_a_german_class_of_the_release_gains_its_ids_and_keeps_its_answers(
    context, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    Path("hw").mkdir()
    Path("hw/assignment.json").write_bytes((RELEASED / "assignment.json").read_bytes())
    run("assign", PROBLEMS, RELEASED / "worksheet.csv")
    saved = RELEASED / "hw-Teilnehmer-in40.json"
    first = json.loads(saved.read_bytes())["answers"]["walk"]["a:0,0"]
    for known_as in ("Teilnehmer/in40", "alpha@example.org", "5001"):
        page = visit(context.new_page(), "class.html")
        page.get_by_label("Your student id").fill(known_as)
        page.keyboard.press("Enter")
        page.set_input_files("[type=file]", saved)
        expect(page.get_by_text("has been opened")).to_be_visible()
        expect(field(page, "walk", "a:0,0")).to_have_value(first)

    name = download(page)
    student = Person(40, "Test", "Alpha", files={name: Path(name).read_bytes()})
    moodle = Moodle([student], "German")
    run("grade", "hw", moodle.download("in.zip"), "--gradebook", RELEASED / "worksheet.csv")
    moodle.import_grades("hw/marks/upload.csv")
    assert student.grade == 10


def test_every_menu_of_a_path_is_in_view_on_a_phone(browser, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    setting = "id = 'p'\nmodel = 'clinic'\nobservations = 'normal cold dizzy cold cold'"
    Path("hw.toml").write_text(f"[[problem]]\n{setting}\n[[problem.question]]\nask = 'best-path'")
    Path("roster.csv").write_text(ROSTER, encoding="utf-8")
    run("assign", "hw.toml", "roster.csv")
    with browser.new_page(**PHONE) as page:
        visit(page, "worksheets/hw-007.html")
        menus = [menu.bounding_box() for menu in page.locator("select").all()]
        times = [time.bounding_box() for time in page.locator(".hmm-grid thead th").all()[1:]]
    assert len(menus) == 5
    for menu, time in zip(menus, times, strict=True):
        assert menu["x"] + menu["width"] <= 390
        assert time["y"] < menu["y"] + menu["height"] / 2 < time["y"] + time["height"]
