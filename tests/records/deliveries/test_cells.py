from decimal import Decimal

import pytest


@pytest.mark.parametrize(
    ("header", "cell", "field", "value"),
    [
        ("weight", "12.5 lbs", "weight", Decimal("12.5")),
        ("Weight (oz)", "24", "weight", Decimal("1.5")),
        ("weight", "2.773E+03", "weight", 2773),
        ("weight", "2E+01", "weight", 20),
        ("weight", "10.000000000000002", "weight", 10),
        ("weight", "３７．６", "weight", Decimal("37.6")),
        ("certified_weight", "0", "certified_weight", None),
        ("wait_minutes", "2:30", "wait_minutes", 150),
        ("Wait (hours)", "2.5", "wait_minutes", 150),
        ("wait_minutes", "0", "wait_minutes", 0),
        ("quoted_total", "$1,200.50", "quoted_total", Decimal("1200.50")),
        ("dimensions", "20 x 13 x 7 in", "width", 13),
        ("class", "050.0", "freight_class", "50"),
        ("wait_minutes", "2.5", "wait_minutes", Decimal("2.5")),
        ("service", "ND", "service", "ND"),
        ("service", "n/d", "service", None),
        ("class", "100", "freight_class", "100"),
        ("origin", "SW1A 1AA", "origin", "SW1A 1AA"),
        ("origin", "60\xa0632", "origin", "60632"),
        ("delivered_date", "0000-00-00", "status", None),
        ("delivered_date", "2026-10-01", "status", "delivered"),
        ("accessorials", "LFT RES", "accessorials", {"liftgate", "residential"}),
        ("accessorials", "Hebebühne, White Glove", "accessorials", {"liftgate", "white_glove"}),
        ("accessorials", "None", "accessorials", set()),
    ],
)
def test_a_cell_is_read_as_it_was_meant(records, header, cell, field, value):
    assert getattr(records.one(f'tracking,{header}\nT1,"{cell}"\n'), field) == value


@pytest.mark.parametrize(
    ("header", "cell", "cause"),
    [
        ("weight", "about 12", "weight 'about 12' is not a number"),
        ("weight", "-12", "is not a number of 0 or more"),
        ("weight", "2.77E+03", "is not a number"),
        ("Wait time", "2.5", "could be in hours"),
        ("ship_date", "2026-02-30", "is not a date"),
        ("status", "Returned", "[deliveries.statuses]"),
        ("accessorials", "#REF!", "spreadsheet error"),
        ("dimensions", "20 x 13", "not three numbers"),
        ("bol", "5.03403E+11", "scientific notation"),
        ("Weight (kg)", "12", "weight is in kg, and the carrier's contract is in lb"),
        ("length", "12 cm", "convert_units"),
        ("quoted_total", "€120", "Give it in USD"),
    ],
)
def test_a_bad_cell_holds_up_only_its_own_shipment(records, header, cell, cause):
    fault = records.held(f"tracking,carrier,{header}\nT0,NWFL,\nT1,NWFL,{cell}\n")
    assert fault.startswith("data/deliveries/1.csv, line 3: ")
    assert cause in fault
    assert records.open().find(["NWFL"], "T0")[0].fault is None


def test_the_settings_teach_a_shippers_own_words(records):
    words = {"statuses": {"40": "delivered"}, "accessorials": {"HYD": "liftgate"}}
    shipment = records.one("tracking,status,accessorials\nT1,40,hyd|signature\n", **words)
    assert (shipment.status, shipment.accessorials) == ("delivered", {"liftgate", "signature"})


def test_a_contracts_own_kind_is_not_taken_for_a_built_in_one(records):
    content = "tracking,accessorials\nT1,Extra Stop\n"
    assert records.one(content).accessorials == {"stop_off"}
    assert records.one(content, kinds=["extra_stop"]).accessorials == {"extra_stop"}


def test_units_are_converted_only_on_request(records):
    shipment = records.one("tracking,carrier,weight,Weight Unit,Length (mm)\nT1,NWFL,100,KG,254\n", convert_units=True)
    assert (shipment.weight, shipment.length) == (Decimal("220.462"), 10)
