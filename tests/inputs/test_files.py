import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from hmmteach import InputError
from hmmteach.inputs.files import decode, parse_toml


@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\ufeff")),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
@example("é日~^", "utf-8")
@example("π≈½×10⁻³ 😀", "utf-8")
@example("# coding: cp1252\né", "utf-8")
@example("+/v8 é", "utf-8")
def test_unicode_comes_back_as_it_was_saved(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("text", ["£5", "ÅÄÖ", "id;name\r\n1;Zoë Müller\r\n", "0.5×0.3 “é”"])
def test_excels_own_encoding(text):
    assert decode(text.encode("cp1252")) == text


def test_a_picture_is_not_text():
    with pytest.raises(InputError, match="not a text file"):
        decode(b"\x89PNG\r\n" + bytes(range(256)))


@pytest.mark.parametrize(
    ("text", "advice"),
    [(r'a = "$\log_2$"', "single"), (r'a = "$\uparrow$"', "single"), ("a = 1/6", "plain")],
)
def test_faulty_toml_is_told_which_quotes_it_needs(text, advice):
    with pytest.raises(InputError, match=f"in {advice} quotes"):
        parse_toml(text)
