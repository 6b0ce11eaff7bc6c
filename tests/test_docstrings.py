"""Shift-Tab is the manual: each public name says what it takes and gives, with a true example."""

import doctest
import inspect
import re
from functools import cached_property

import pytest

import hmmteach
from hmmteach import bio, examples, homework, notation, symbolic, views
from hmmteach.course import deliver, shipped
from tests.needs import needs


def names_in(module):
    if hasattr(module, "__all__"):
        return module.__all__
    own = inspect.getmembers(module, lambda value: inspect.getmodule(value) is module)
    return [name for name, _ in own if not name.startswith("_")]


def is_ours(value):
    is_code = inspect.isclass(value) or inspect.isfunction(value)
    return is_code and value.__module__.startswith("hmmteach")


PUBLIC = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in (hmmteach, examples, views, homework, symbolic, bio, notation)
    for name in names_in(module)
    if is_ours(getattr(module, name))
}
public = pytest.mark.parametrize("name", PUBLIC)


def section(value, *titles):
    """The text under these headings of a numpy-style docstring."""
    pieces = re.split(r"^(\w[\w ]*)\n-{4,}\n", inspect.getdoc(value) or "", flags=re.MULTILINE)
    sections = dict(zip(pieces[1::2], pieces[2::2], strict=True))
    return "".join(sections.get(title, "") for title in titles)


def unexplained_parameters(value):
    text = section(value, "Parameters", "Attributes")
    heads = re.findall(r"^(\S.*?)(?: :.*)?$", text, re.MULTILINE)
    explained = {name.strip("* ") for head in heads for name in head.split(",")}
    try:
        parameters = inspect.signature(value).parameters
    except ValueError:  # an exception that keeps Python's own constructor
        return []
    return [name for name in parameters if name not in {*explained, "self", "cls"}]


@public
def test_every_parameter_and_the_result_are_explained(name):
    value = PUBLIC[name]
    assert not unexplained_parameters(value)
    if inspect.isfunction(value) and inspect.signature(value).return_annotation is not None:
        assert section(value, "Returns", "Yields")


@pytest.mark.parametrize("name", [name for name in PUBLIC if inspect.isclass(PUBLIC[name])])
def test_a_public_class_explains_its_methods(name):
    kinds = (property, cached_property, classmethod, staticmethod)
    for method, value in vars(PUBLIC[name]).items():
        if method.startswith("_") or not (inspect.isfunction(value) or isinstance(value, kinds)):
            continue
        assert inspect.getdoc(getattr(PUBLIC[name], method)), method


@public
def test_the_example_is_true(name, tmp_path, monkeypatch):
    value = PUBLIC[name]
    assert ">>>" in section(value, "Examples")
    if name.endswith("_hmmlearn"):
        needs("hmmlearn")
    list(deliver(tmp_path, shipped()))
    monkeypatch.chdir(tmp_path)
    docstrings = [value.__doc__]
    if inspect.isclass(value):
        docstrings += [m.__doc__ or "" for m in vars(value).values() if inspect.isfunction(m)]
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for docstring in docstrings:
        example = doctest.DocTestParser().get_doctest(docstring, {}, name, None, None)
        assert runner.run(example).failed == 0
