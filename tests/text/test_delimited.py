import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recon.text.delimited import MAX_LINE, read_delimited
from recon.text.sheet import MAX_COLUMNS, TableError


def rows(text):
    return list(read_delimited(io.BytesIO(text.encode())).rows)


def cells(text):
    return [row.cells for row in rows(text)]


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_the_delimiter_is_told_from_the_content(delimiter, line_end):
    text = line_end.join(["Report, October", "a_b_c", "1_2_3", "4_5_6"]).replace("_", delimiter)
    assert cells(text)[1:] == [["a", "b", "c"], ["1", "2", "3"], ["4", "5", "6"]]


def test_decimal_commas_are_not_taken_for_delimiters():
    assert cells("1,5;2,5\n3,5;4,5\n") == [["1,5", "2,5"], ["3,5", "4,5"]]


def test_a_list_within_a_cell_is_not_taken_for_columns():
    assert cells("id,services\n1,a|b|c|d\n2,a|b|c|d\n")[1] == ["1", "a|b|c|d"]


def test_a_declared_delimiter_wins_and_keeps_its_line():
    assert rows("sep=;\na,b;c\n") == [(2, ["a,b", "c"])]


def test_a_row_has_the_line_that_an_editor_shows():
    assert [row.line for row in rows('a,b\n\n,\n"two\nlines",1\nc,d')] == [1, 4, 6]


def test_padding_and_guards_for_zeros_come_off():
    assert cells('a,b,c,d\n x\xa0,="007",\'008,y\x00\n')[1] == ["x", "007", "008", "y"]


def test_inches_after_a_quote_harm_no_other_row():
    assert cells('a,b\n"12" pipe,1\n3" nail,2\n')[1:] == [["12 pipe", "1"], ['3" nail', "2"]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('a,b\n1,"open\n2,3\n', "never closed"),
        ('a,b\n1,"open', "never closed"),
        ("a,b\n" + "x" * MAX_LINE, "a line is longer"),
        ("a,b\n" + "x," * (MAX_COLUMNS + 1), "columns"),
    ],
    ids=["quote", "quote at the end", "long", "wide"],
)
def test_what_cannot_be_read_is_refused_by_line(text, cause):
    with pytest.raises(TableError, match=cause) as refusal:
        rows(text)
    assert refusal.value.line == 2


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(st.lists(st.text('ab1é ,;"\n').map(str.strip).filter(bool), min_size=1, max_size=4), max_size=5))
def test_whatever_a_csv_writer_writes_comes_back(table):
    text = io.StringIO()
    csv.writer(text).writerows(table)
    assert cells(f"sep=,\n{text.getvalue()}") == table
