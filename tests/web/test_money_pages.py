from recon.domain.roles import Role
from recon.review import accounts
from recon.store import Store
from tests.support.books import SHORT
from tests.support.site import Visitor, fields_of, text_of


def test_an_answer_is_recorded_once_from_the_list_of_open_disputes(books, analyst):
    books.bill("1", ("T1", 130))
    assert books.key("1") not in analyst.read("/disputes", age="over 90")
    page = analyst.get("/disputes", age="0-30")
    assert "Nothing here" in text_of(analyst.submit(page, "/disputes/answer", answer="rejected"))
    assert analyst.submit(page, "/disputes/answer", answer="accepted").status_code == 409
    assert f"{books.key('1')} By outbox Rejected" in analyst.read("/disputes", closed=True)


def test_only_the_mails_that_were_on_the_page_are_marked_as_sent(books, analyst):
    books.bill("1", ("T1", 130))
    page = analyst.get("/disputes")
    assert books.key("1") in analyst.get("/disputes/sheet", carrier="ACME", format="csv").text
    books.bill("2", ("T2", 130))
    analyst.submit(page, "/disputes/sent")
    assert [claim.needs_sending for claim in books.recovery().open] == [False, True]


def test_a_mail_can_be_downloaded_until_it_is_marked_as_sent(books, analyst, monkeypatch):
    monkeypatch.setenv("RECON_KEY_SECRET", "the file is then not named for the key")
    books.bill("1", ("T1", 130))
    page, [file] = analyst.get("/disputes"), (books.shipper.data / "outbox").glob("*.eml")
    assert "Download mail" in text_of(page)
    assert analyst.get("/disputes/mail", key=books.key("1")).content == file.read_bytes()
    moved = file.rename(file.with_suffix(".away"))
    assert "has left data/outbox/" in text_of(analyst.get("/disputes/mail", key=books.key("1")))
    analyst.submit(page, "/disputes/sent")
    moved.rename(file)
    assert "waits to be sent" in text_of(analyst.get("/disputes/mail", key=books.key("1")))


def test_credits_in_doubt_are_matched_or_taken(books, analyst):
    books.terms(SHORT)
    books.bill("1", ("T1", 130))
    books.credit_note("C1", 20)
    books.credit_note("C2", 5)
    assert "Credits to match 2" in analyst.read("/")
    analyst.submit(analyst.get("/disputes"), "/disputes/credit", choice=books.key("1"))
    due = analyst.submit(analyst.get("/exports/next"), "/disputes/credit", choice="take")
    assert "To pay in USD 95.00" in text_of(due)
    assert books.dispute("1") == "submitted 20.00"


def test_an_export_is_of_what_was_seen_and_can_be_downloaded(books, analyst):
    books.bill("1", ("T1", 100))
    stale = analyst.get("/exports/next")
    books.bill("2", ("T2", 100))
    assert analyst.submit(stale, "/exports").status_code == 409
    fresh = analyst.get("/exports/next")
    assert "analyst 2 200.00 USD" in text_of(analyst.submit(fresh, "/exports"))
    assert analyst.submit(fresh, "/exports").status_code == 409
    filed = books.shipper.data / "exports" / "export-00001.csv"
    assert analyst.get("/exports/file", number=1).content == filed.read_bytes()
    assert analyst.get("/exports/file", number=2).status_code == 404


def test_only_an_approver_exports(books, shipper, app):
    books.bill("1", ("T1", 100))
    with Store.open(shipper.workspace) as store:
        accounts.add(store, "reviewer", Role.REVIEWER, "a long enough password")
    reviewer = Visitor(app)
    reviewer.post("/sign-in", name="reviewer", password="a long enough password")
    assert "Export 1 invoice" not in reviewer.read("/exports/next")
    assert "role of approver" in text_of(
        reviewer.client.post("/exports", data=fields_of(reviewer.get("/exports"), "/sign-out"))
    )


def test_invoices_that_were_paid_long_ago_are_not_last_nights_money(books, analyst):
    books.bill("1", ("T1", 100))
    books.bill("2", ("T2", 100), history=True)
    books.shipper.invoice("3", ("T3", 100), batch=books.batches["2"])
    books.shipper.run()
    assert "1 invoice reconciled and verified" in analyst.read("/")
