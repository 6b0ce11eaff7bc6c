"""Tricks that a newcomer cannot read at first sight stay out of the source."""

import ast
from pathlib import Path

import pytest

SOURCES = sorted((Path(__file__).parents[1] / "hmmteach").rglob("*.py"))


def is_truth_value(node):
    if isinstance(node, ast.Call):
        called = ast.unparse(node.func).rpartition(".")[2]
        return called in ("bool", "any", "all", "isinstance") or called.startswith(("is_", "has_"))
    if isinstance(node, ast.UnaryOp):
        return isinstance(node.op, ast.Not)
    if isinstance(node, ast.Name | ast.Attribute):
        return ast.unparse(node).rpartition(".")[2].startswith(("is_", "has_"))
    return isinstance(node, ast.Compare)


def is_text_or_list(node):
    if isinstance(node, ast.Call):
        return ast.unparse(node.func) == "Markup"
    if isinstance(node, ast.Constant):
        return isinstance(node.value, str)
    return isinstance(node, ast.List | ast.Tuple | ast.JoinedStr)


def trick(node):
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
        for one, other in ((node.left, node.right), (node.right, node.left)):
            if is_text_or_list(one) and is_truth_value(other):
                return "multiplies by a truth value: use `if`"
    if isinstance(node, ast.For) and isinstance(node.body[-1], ast.Raise):
        return "loops only to raise: use `if`"
    is_stored_into = isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)
    is_updated = isinstance(node, ast.Attribute) and node.attr == "update"
    if (is_stored_into or is_updated) and ast.unparse(node.value).startswith("vars("):
        return "writes through vars(): use an attribute, or `model.cached`"
    return None


def tricks_in(source):
    return [(node.lineno, trick(node)) for node in ast.walk(ast.parse(source)) if trick(node)]


def test_the_source_has_none():
    found = {str(path): tricks_in(path.read_text(encoding="utf-8")) for path in SOURCES}
    assert not {name: tricks for name, tricks in found.items() if tricks}


@pytest.mark.parametrize(
    ("source", "is_trick"),
    [
        ("[note] * (len(tied) > 3)", True),
        ("'s' * bool(rest)", True),
        ("self.is_long * Markup('…')", True),
        ("for n in dead: raise Error(n)", True),
        ("vars(model)['a'] = 1", True),
        ("vars(self).update(fields)", True),
        ("[0] * len(row)", False),
        ("table * (table > 0)", False),
        ("for n in times:\n    if dead[n]: raise Error(n)", False),
        ("dict(vars(self))", False),
    ],
)
def test_a_trick_is_told_from_plain_code(source, is_trick):
    assert bool(tricks_in(source)) == is_trick
