"""The messages that a page sends to a widget whose typing is kept."""

import uuid


def entry(record, box, text, known=(), **more):
    """One entry of the page's journal."""
    return dict(id=uuid.uuid4().hex, record=record, box=box, text=text, known=list(known), **more)


def enter(desk, problem, texts):
    """Type into the boxes of exercises or of a worksheet."""
    try:
        saved = desk.file.read().answers.get(problem, {})
    except ValueError:
        saved = {}
    asked = desk.asked(problem)
    typed = [
        entry(problem, box, text, [saved.get(box, "")], asked=asked) for box, text in texts.items()
    ]
    desk.boxes.receive({"act": "sync", "problem": problem, "typed": typed})


def fill(view, texts):
    """Type into a proof's form. A string is for its main box."""
    form = view.form
    shown = form.texts | ({"text": texts} if isinstance(texts, str) else texts)
    typed = [entry(form.record, box, text, [form.texts[box]]) for box, text in shown.items()]
    form.receive({"act": "sync", "boxes": shown, "typed": typed})


def press(view, act="check"):
    view.form.receive({"act": act, "boxes": view.form.texts})
