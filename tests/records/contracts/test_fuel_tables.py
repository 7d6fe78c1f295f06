from datetime import date
from decimal import Decimal

import pytest

from tests.records.contracts.saved import HEAD, load, only_problem

INDEX = "date,price\n2026-10-05,3.655\n"
TABLE = "from_price,value\n3.60,20.5\n"


def files(index=INDEX, table=TABLE, top=""):
    contract = f'{HEAD}{top}\n[fuel]\nmethod = "percent"\nindex = "diesel.csv"\ntable = "fuel.csv"'
    return {"acme.toml": contract, "diesel.csv": index, "fuel.csv": table}


def fuel(root, saved):
    carriers, problems = load(root, saved)
    assert problems == []
    return carriers.get("ACME").latest.terms.fuel


@pytest.mark.parametrize(
    "index",
    [
        "Datum;Preis\n05.10.2026;3,655\n",
        "Weekly diesel\nWeek of,Diesel Price\n10/19/2026,\n10/5/2026,$3.655\n",
        "date,price\n46300,3.655\n",
    ],
)
def test_an_index_as_people_save_it_gives_the_clean_ones_prices(tmp_path, index):
    prices = fuel(tmp_path, files(index)).index.prices
    assert (prices.points, prices.values) == ([date(2026, 10, 5)], [Decimal("3.655")])


def test_a_table_may_have_percent_signs_and_an_upper_bound(tmp_path):
    table = fuel(tmp_path, files(table="At least;But less than;Surcharge\n3,60;3,70;20,50%\n")).table
    assert (table.points, table.values) == ([Decimal("3.6")], [Decimal("20.5")])


def test_a_date_that_reads_both_ways_asks_for_the_setting_that_settles_it(tmp_path):
    index = "date,price\n05/10/2026,3.6\n"
    assert "date_order" in only_problem(tmp_path, files(index))
    assert fuel(tmp_path, files(index, top='date_order = "dmy"')).index.latest == date(2026, 10, 5)


def test_one_day_may_not_have_two_prices(tmp_path):
    assert "diesel.csv, line 3: 2026-10-05 has 3.7 here" in only_problem(tmp_path, files(INDEX + "2026-10-05,3.7\n"))


def test_percentages_saved_as_fractions_are_refused_unless_they_carry_their_sign(tmp_path):
    assert "fractions" in only_problem(tmp_path, files(table="from_price,value\n3.60,0.205\n3.70,0.21\n"))
    assert fuel(tmp_path, files(table="from_price,value\n3.60,0.5%\n")).table.values == [Decimal("0.5")]


def test_a_row_of_units_is_passed_over_but_excuses_no_fractions(tmp_path):
    terms = fuel(tmp_path, files("date,price\n,$/gal\n2026-10-05,3.655\n", "from_price,value\n$,%\n3.60,20.5\n"))
    assert terms.index.prices.reached(date(2026, 10, 6))[1] == Decimal("3.655")
    [problem] = load(tmp_path, files(table="from_price,value\n$,%\n3.60,0.205\n"))[1]
    assert "seem to be fractions" in problem.cause
