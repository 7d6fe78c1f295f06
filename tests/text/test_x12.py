from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recon.text.x12 import is_x12, transaction_sets, x12_date
from tests.fuzzing import fuzzed, made_of
from tests.reading.samples import interchange, transaction

CLEAN = interchange(transaction(), transaction(number="1002"))


def elements(content):
    return [(each.kind, each.sender, [part.elements for part in each.segments]) for each in transaction_sets(content)]


def test_a_segment_knows_its_line_and_is_blank_past_its_end():
    opening = next(transaction_sets(CLEAN)).segments[0]
    assert (opening.tag, opening.line, opening[2], opening[40]) == ("B3", 4, "1001", "")


def test_a_short_envelope_or_none_is_no_matter():
    assert elements(CLEAN.replace(b"          ", b"")) == elements(CLEAN) == elements(CLEAN[CLEAN.index(b"GS*") :])


def test_a_set_with_no_end_is_incomplete():
    assert [each.complete for each in transaction_sets(CLEAN.replace(b"SE*9*0001~", b"", 1))] == [False, True]


@pytest.mark.parametrize("content", [b"", b"ISAAC,NEWTON", b"ST,Street\n", b"%PDF-1.4"])
def test_other_files_are_not_x12(content):
    assert not is_x12(content) and not elements(content)


def test_dates_have_six_digits_or_eight():
    assert [x12_date(each) for each in ("261102", "20261102", "2026", "")] == [date(2026, 11, 2)] * 2 + [None] * 2


@fuzzed
@given(
    separator=st.sampled_from("*|^+\x1d\t"),
    terminator=st.sampled_from(["~", "|", ".", "$", "'", "\x1c", "…", "\x85", "\n", "\r\n", "\r"]),
    after=st.sampled_from(["", "\n", "\r\n", "\r", "\n\n", "\n    ", " \n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]),
    wrap=st.none() | st.integers(20, 140),
    copies=st.integers(1, 2),
    end=st.sampled_from(["", "\x1a", "\x00\x00", "   \n"]),
)
def test_any_separators_wrapping_and_encoding_give_the_same_segments(
    separator, terminator, after, encoding, wrap, copies, end
):
    separator = "*" if separator == terminator else separator
    text = CLEAN.decode().replace("*", separator).replace("~\n", terminator + after)
    if wrap and not after and terminator.strip("\r\n"):
        text = "\r\n".join(text[start : start + wrap] for start in range(0, len(text), wrap))
    content = (text + end).encode(encoding) * copies
    assert is_x12(content) and elements(content) == elements(CLEAN) * copies


@fuzzed
@given(made_of(*"*~\n.| ", "ISA*00*", "GS*IM*", "ST*210*1", "SE*", "IEA*1*1", "B3", "L1", most=30))
def test_any_text_splits_into_segments_with_tags(text):
    for each in transaction_sets(("ST*210*" + text).encode("utf-8", "replace")):
        assert all(segment.tag.isalnum() and segment.line >= 1 for segment in each.segments)
