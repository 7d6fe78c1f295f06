import pytest


def test_the_later_file_wins_each_field_that_it_fills(records):
    records.write("b.csv", "tracking,weight,miles,accessorials,Cost centre\nT1,2,,signature,West\n")
    records.write("a.csv", "tracking,weight,miles,accessorials,class,PO\nT1,1,90,liftgate,,77\n")
    shipment = records.one()
    assert (shipment.weight, shipment.miles, shipment.accessorials) == (2, 90, {"signature"})
    assert shipment.extras == {"PO": "77", "Cost centre": "West"}


def test_a_shipment_has_the_columns_of_its_own_files_only(records):
    files = ("tracking,weight\nT1,\n", "tracking,class\nT1,\n", "tracking,accessorials\nT2,\n")
    assert records.one(*files).columns == {"tracking", "weight", "class"}


@pytest.mark.parametrize(("earlier", "status"), [("in_transit", "delivered"), ("cancelled", "cancelled")])
def test_a_later_delivered_date_ends_a_journey_but_not_a_cancellation(records, earlier, status):
    assert records.one(f"tracking,status\nT1,{earlier}\n", "tracking,delivered_date\nT1,2026-10-01\n").status == status


def test_a_later_file_mends_a_bad_cell(records):
    (shipment,) = records.open("tracking,weight\nT1,heavy\n", "tracking,weight\nT1,5\n").find(["NWFL"], "T1")
    assert (shipment.weight, shipment.fault) == (5, None)


def test_a_bad_cell_in_the_later_file_does_not_fall_back_on_the_earlier(records):
    assert "2.csv" in records.held("tracking,weight\nT1,5\n", "tracking,weight\nT1,heavy\n")


def test_in_one_file_the_later_status_wins_and_accessorials_add_up(records):
    shipment = records.one("tracking,status,weight,accessorials\nT1,in_transit,5,liftgate\nT1,delivered,5.0,toll\n")
    assert (shipment.status, shipment.accessorials) == ("delivered", {"liftgate", "toll"})


@pytest.mark.parametrize("column", ["tracking", "bol"])
def test_two_weights_in_one_file_may_be_two_pieces_so_a_person_looks(records, column):
    assert "line 2 is the same shipment, with another weight" in records.held(f"{column},weight\nT1,5\nT1,7\n")


@pytest.mark.parametrize("reference", ["T1", "B1"])
def test_a_row_with_only_the_bill_of_lading_merges_with_its_one_package(records, reference):
    shipment = records.one("tracking,bol,weight\nT1,B1,5\n", "bol,weight,quoted_total\nB1,6,90\n", reference=reference)
    assert (shipment.tracking, shipment.weight, shipment.quoted_total) == ("T1", 6, 90)


def test_a_bills_status_goes_to_each_package_but_not_its_weight(records):
    index = records.open("tracking,bol,weight\nT1,B1,5\nT2,B1,7\n", "bol,status,weight\nB1,delivered,12\n")
    packages = index.find(["NWFL"], "B1")
    assert [(each.status, each.weight, each.fault) for each in packages] == [
        ("delivered", 5, None),
        ("delivered", 7, None),
    ]
    assert index.find(["NWFL"], "T2") == packages[1:]


def test_a_quote_for_a_whole_bill_is_not_allowed_once_a_package(records):
    index = records.open("tracking,bol\nT1,B1\nT2,B1\n", "bol,quoted_total\nB1,900\n")
    (shipment,) = index.find(["NWFL"], "T1")
    assert shipment.quoted_total is None
    assert "whole bill of lading, which has 2 packages" in shipment.fault
