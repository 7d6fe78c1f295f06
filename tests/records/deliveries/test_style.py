import io
from datetime import date
from decimal import Decimal

import openpyxl
import pytest

EUROPEAN = {"NWFL": {"kg", "EUR"}}


def test_a_date_in_doubt_stops_the_run_until_the_order_is_set(records):
    content = "tracking,ship_date\nT0,2026-01-01\nT1,03/04/2026\n"
    problem = records.refusal(content)
    assert (problem.line, "'03/04/2026'" in problem.cause, "date_order" in problem.mend) == (3, True, True)
    assert records.open().find(["NWFL"], "T0") == []
    assert records.one(content, date_order="dmy").ship_date == date(2026, 4, 3)
    assert records.one(content, date_order="mdy").ship_date == date(2026, 3, 4)


def test_any_date_column_shows_the_order_and_beats_the_setting(records):
    content = "tracking,ship_date,due_date\nT1,03/04/2026,\nT2,,03/25/2026\n"
    assert records.one(content, date_order="dmy").ship_date == date(2026, 3, 4)


def test_dates_of_both_orders_leave_the_rest_in_doubt(records):
    problem = records.refusal("tracking,ship_date\nT1,03/04/2026\nT2,25/03/2026\nT3,03/25/2026\n")
    assert "both kinds" in problem.cause


def test_a_short_year_that_may_come_first_is_not_taken_for_a_day(records):
    content = "tracking,ship_date\nT1,26/10/03\nT2,26/10/21\n"
    assert "year first" in records.refusal(content).cause
    assert records.one(content, date_order="ymd").ship_date == date(2026, 10, 3)


def test_settings_may_differ_by_file(records):
    files = ("tracking,ship_date\nT1,03/04/2026\n", "tracking,ship_date\nT2,03/04/2026\n")
    index = records.open(*files, date_order="mdy", **{"files": {"2.*": {"date_order": "dmy"}}})
    assert [index.find(["NWFL"], number)[0].ship_date.month for number in ("T1", "T2")] == [3, 4]


@pytest.mark.parametrize("content", ["tracking;weight\nT1;1.250\n", 'tracking,weight\nT1,"1,250"\n'])
def test_a_number_in_doubt_stops_the_run_until_the_mark_is_set(records, content):
    assert "decimal_mark" in records.refusal(content).mend
    assert {records.one(content, decimal_mark=mark).weight for mark in ".,"} == {1250, Decimal("1.25")}


def test_between_commas_a_point_is_a_decimal_point(records):
    assert records.one("tracking,weight\nT1,1.250\n").weight == Decimal("1.25")


@pytest.mark.parametrize(("cell", "weight"), [(1.234, Decimal("1.234")), ("1.234", 1234)])
def test_in_a_workbook_the_mark_applies_to_text_and_never_to_number_cells(records, cell, weight):
    book = openpyxl.Workbook()
    book.active.append(["tracking", "weight"])
    book.active.append(["T1", cell])
    book.save(content := io.BytesIO())
    assert records.one(content.getvalue(), decimal_mark=",").weight == weight


def test_one_slip_does_not_put_a_files_numbers_in_doubt(records):
    content = "tracking;weight\nT1;1.250\nT2;7.5\n" + "".join(f"P{number};7,5\n" for number in range(10))
    assert records.one(content).weight == 1250


def test_postcodes_of_four_digits_are_whole_where_none_has_five(records):
    assert records.one("tracking,origin,destination\nT1,1010,9000\n", units=EUROPEAN).origin == "1010"


def test_a_short_postcode_is_whole_in_a_european_file_that_kept_its_zeros(records):
    assert records.one("tracking,origin,destination\nT1,1010,01067\n", units=EUROPEAN).origin == "1010"


def test_a_short_postcode_that_may_be_foreign_holds_up_its_shipment(records):
    content = "tracking,origin,destination\nT1,1067,80331\n"
    assert "postcode_digits" in records.held(content, units=EUROPEAN)
    assert records.one(content, units=EUROPEAN, postcode_digits=5).origin == "01067"
    assert records.one(content, units=EUROPEAN, postcode_digits=0).origin == "1067"


def test_zip_prefixes_are_left_alone(records):
    assert records.one("tracking,origin,destination\nT1,60632,802\nT2,60632,303\n").destination == "802"


def test_one_quote_of_zero_is_a_free_shipment(records):
    assert records.one("tracking,quoted_total\nT1,0\nT2,\n").quoted_total == 0


def test_quotes_of_zero_in_place_of_blanks_dispute_nothing(records):
    content = "tracking,quoted_total\nT1,0.00\nT2,0.00\nT3,0.00\nT4,950.00\n"
    assert "zero_quote_is_blank" in records.held(content)
    assert records.one(content, zero_quote_is_blank=True).quoted_total is None


@pytest.mark.parametrize("row", ["T1,13,4,", "T1,13"])
def test_a_row_whose_cells_have_shifted_holds_up_its_shipment(records, row):
    others = "".join(f"P{number},5,\n" for number in range(10))
    assert "cells and the header has 3" in records.held(f"tracking,weight,certified_weight\n{others}{row}\n")
