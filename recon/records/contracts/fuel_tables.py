"""The fuel index, and the table that turns its price into a surcharge."""

from datetime import date
from decimal import Decimal

from recon.domain.tariff import Point, Steps
from recon.domain.terms import FuelIndex, FuelMethod
from recon.records.contracts.cells import Source, Table, open_table
from recon.text.tables import Row

_INDEX = {
    "date": ("effective date", "effective", "week of", "week", "valid from", "from", "day", "datum"),
    "price": ("diesel price", "fuel price", "index price", "price per gallon", "diesel", "index", "value", "preis"),
}
_TABLE = {
    "from_price": ("price from", "at least", "min price", "from", "diesel price", "fuel price", "price"),
    "value": ("fuel surcharge", "surcharge", "fsc", "percent", "percentage", "per mile", "rate"),
}


def read_index(source: Source) -> FuelIndex:
    table = open_table(source, _INDEX, lambda found: len(found) == 2, "`date` and `price`")
    days, amounts = table.columns["date"], table.columns["price"]
    table.learn_dates(days)
    table.learn_numbers([amounts])
    table.assume_decimals(amounts)
    prices: dict[date, Decimal] = {}
    blank: set[date] = set()
    for row in table.data():
        if row.cell(amounts):
            _enter(table, row, prices, table.day(row, days), table.number(row, amounts, "price"))
        elif day := table.day_if_any(row, days):  # weeks to come are often listed before their price is known
            blank.add(day)
    table.check(prices)
    return FuelIndex(source.shown_as, Steps(prices), tuple(sorted(blank - prices.keys())))


def read_fuel_table(source: Source, method: FuelMethod) -> Steps[Decimal]:
    table = open_table(source, _TABLE, lambda found: len(found) == 2, "`from_price` and `value`")
    prices, amounts = table.columns["from_price"], table.columns["value"]
    table.learn_numbers([prices, amounts])
    table.assume_decimals(prices)
    values: dict[Decimal, Decimal] = {}
    rows = table.data()
    for row in rows:
        _enter(table, row, values, table.number(row, prices, "from_price"), table.number(row, amounts, "value"))
    signed = any("%" in row.cell(amounts) for row in rows)
    if method == "percent" and not signed and 0 < max(values.values(), default=0) < 1:
        mend = "Write 28.5 or 28.5%, not 0.285; if they really are below 1%, add the % sign."
        table.note(table.header.row, "its percentages seem to be fractions", mend)
    elif method == "per_mile" and any("%" in row.cell(amounts) for row in table.rows):
        table.note(table.header.row, "it has percentages, and the fuel's method is per_mile", 'Set method = "percent".')
    table.check(values)
    return Steps(values)


def _enter(table: Table, row: Row, steps: dict[Point, Decimal], point: Point | None, value: Decimal | None) -> None:
    if point is not None and value is not None and steps.setdefault(point, value) != value:
        table.note(row, f"{point} has {value} here and {steps[point]} in an earlier row", "Keep one of them.")
