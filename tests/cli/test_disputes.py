import csv
import io
import json
from decimal import Decimal

import pytest

from recon.domain.problems import Refused
from recon.review import approvals
from tests.support.books import TAXED
from tests.support.commands import recon


def test_a_dispute_is_followed_from_the_outbox_to_its_money(books, shipper):
    books.bill("1", ("T1", 130))
    assert "still needs sending" in recon(shipper, "disputes").stdout
    assert "1 dispute marked" in recon(shipper, "sent", "--all", "--by", "analyst").stdout
    assert "need sending" not in recon(shipper, "report").stdout
    answered = recon(shipper, "answer", books.key("1"), "--accepted", "--amount", "25.00", "--by", "analyst")
    assert "0.00 USD recovered, 25.00 USD open" in answered.stdout
    books.credit_note("C1", 10)
    assert f"may answer {books.key('1')}" in recon(shipper, "disputes").stdout
    assert "1 credit to match" in recon(shipper, "queue").stdout
    assert "1 credit to match" in recon(shipper, "rerun", books.batches["C1"]).stdout
    recon(shipper, "credit", books.key("C1"), "--for", books.key("1"), "--by", "analyst")
    [sums] = json.loads(recon(shipper, "disputes", "--carrier", "Acme Freight", "--format", "json").stdout)["totals"]
    assert [sums[name] for name in ("claimed", "recovered", "lost", "open")] == ["30.00", "10.00", "5.00", "15.00"]


def test_the_portals_can_be_asked_at_any_time(books, shipper, portal):
    books.bill("1", ("T1", 130))
    portal.held[books.key("1")]["state"] = "accepted"
    polled = recon(shipper, "disputes", "--poll")
    assert "accepted" in polled.stdout
    assert "1 of 1" in polled.stderr


def test_a_carriers_sheet_holds_only_what_passed_the_gate_and_adds_up_to_it(books, shipper):
    books.terms(TAXED)
    books.bill("1", ("T1", 130), ("T1", 13, "VAT"))
    books.bill("2", ("T2", 900))
    books.bill("3", ("T3", 900))
    books.decide(approvals.lower, "3", Decimal(600))
    books.decide(approvals.approve, "3")
    sums = {}
    for row in csv.DictReader(io.StringIO(recon(shipper, "sheet", "acme", "--sent-by", "analyst").stdout)):
        sums[row["our_reference"]] = sums.get(row["our_reference"], 0) + Decimal(row["disputed"])
    assert sums == {books.key("1"): 33, books.key("3"): 600}
    with pytest.raises(Refused, match="nothing to upload"):
        recon(shipper, "sheet", "ACME")


def test_what_went_to_a_portal_is_never_in_a_sheet(books, shipper, portal):
    books.bill("1", ("T1", 130))
    with pytest.raises(Refused, match="nothing to upload"):
        recon(shipper, "sheet", "ACME")
