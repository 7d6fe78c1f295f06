"""What is paid: only the difference, and only what is decided and verified."""

from datetime import date

from recon.review import resolutions
from tests.support.books import SHORT
from tests.support.shipper import x12


def test_a_line_has_the_vendor_the_due_date_and_the_records_own_columns(books, shipper):
    books.terms('vendor = "V-007"', "payment_days = 30", SHORT)
    shipper.delivered("T1", "T3", cost_centre="0410")
    shipper.delivered("T2", cost_centre="0520")
    books.bill("1", ("T1", 100), ("T2", 130), ("T3", 100))
    lines = books.export_lines()
    assert {(each["vendor"], each["due_date"], each["kind"]) for each in lines} == {
        ("V-007", date(2026, 12, 1), "invoice")
    }
    assert [(each["costs"], each["amount"]) for each in lines] == [
        ({"cost_centre": "0410"}, 200),
        ({"cost_centre": "0520"}, 100),
    ]

    shipper.delivered("T2", cost_centre="9999")
    books.answer("1", "rejected")
    [line] = books.export_lines()
    assert (line["kind"], line["costs"], line["amount"]) == ("adjustment", {"cost_centre": "0520"}, 30)


def test_a_rerun_exports_only_what_it_changed(books):
    books.terms(SHORT)
    books.bill("1", ("T1", 100))
    assert books.export() == {"1": 100}
    books.rerun()
    assert books.export() == {}
    books.terms(SHORT, rate="80.00")
    books.rerun()
    assert books.export() == {"1": -20}


def test_corrections_inherit_their_originals_payments(books):
    books.bill("1", ("T1", 130))
    assert books.export() == {"1": 130}
    books.correct("1a", "1", ("T1", 120))
    books.correct("1b", "1a", ("T1", 100))
    assert books.export() == {"1b": -30}
    books.correct("1c", "1b", ("T1", 100))
    assert books.export() == {}


def test_an_escalated_invoice_is_paid_only_once_it_is_settled_and_a_duplicate_never(books):
    books.bill("1", ("T9", 100))
    assert books.export() == {}
    books.decide(resolutions.accept, "1")
    books.bill("1", ("T9", 100))
    assert books.export() == {"1": 100}


def test_a_paid_invoice_that_is_escalated_again_stands_until_it_is_rejected(books, shipper):
    books.bill("1", ("T1", 100))
    assert books.export() == {"1": 100}
    shipper.delivered("T1", status="in_transit")
    books.rerun()
    assert books.export() == {}
    books.decide(resolutions.reject, "1")
    assert (books.export(), books.export()) == ({"1": -100}, {})


def test_history_is_never_paid_and_its_correction_only_the_difference(books):
    books.bill("1", ("T1", 90), history=True)
    books.bill("2", ("T2", 100), total=95, history=True)
    books.bill("3", ("T3", 100), total=95, history=True)
    books.decide(resolutions.accept, "3")
    assert books.export() == {}
    books.correct("1a", "1", ("T1", 100))
    books.bill("2", ("T2", 100))
    assert [(each["invoice_number"], each["amount"]) for each in books.export_lines()] == [("1a", 10), ("2", 5)]


def test_the_clear_part_of_an_invoice_is_paid_without_its_held_part(books, shipper):
    books.terms("split_above = 1")
    books.bill("1", ("T1", 100), ("T9", 100))
    assert books.export() == {"1": 100}
    shipper.delivered("T9")
    shipper.run()
    assert books.export() == {"1": 100}


def test_nothing_is_taken_back_for_a_correction_whose_held_part_is_undecided(books, shipper):
    books.terms("split_above = 1")
    books.bill("1", ("T1", 100), ("T2", 100))
    assert books.export() == {"1": 200}
    books.correct("1a", "1", ("T1", 100), ("T9", 90))
    assert books.export() == {}
    shipper.delivered("T9")
    shipper.run()
    assert books.export() == {"1a": -10}


def test_nothing_is_paid_from_a_batch_that_is_not_verified(books, shipper):
    books.bill("1", ("T1", 100))
    books.bill("2", ("T2", 100))
    shipper.file("late.edi", x12("3", ("T3", 100)), books.batches["1"])
    assert books.export() == {"2": 100}
    shipper.run()
    assert books.export() == {"1": 100, "3": 100}


def test_what_was_withheld_is_not_released_by_removing_the_contract(books, shipper):
    books.terms(SHORT)
    books.bill("1", ("T1", 130))
    assert books.export() == {"1": 100}
    shipper.contract(id="BOLT", name="Bolt Haulage")
    (shipper.data / "contracts" / "ACME.toml").unlink()
    assert (books.export(), len(books.held)) == ({}, 1)
