import io
import zipfile
from email.message import EmailMessage

import pytest
from PIL import Image

from recon.domain.problems import ReconError
from recon.reading import member_bytes
from recon.reading.bundles import members
from tests.reading.samples import interchange, one, read, table, transaction, ubl, workbook, zipped


def message(*attachments):
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "billing@example.com", "payables@example.com", "Invoice"
    mail.set_content("Please find your invoice for 1,150.00 attached.")
    for name, content in attachments:
        if isinstance(content, EmailMessage):
            mail.add_attachment(content)
        else:
            mail.add_attachment(content, "application", "octet-stream", filename=name)
    return mail


def mailed(*attachments):
    return message(*attachments).as_bytes()


def logo():
    saved = io.BytesIO()
    Image.new("L", (600, 120)).save(saved, "PNG")
    return saved.getvalue()


@pytest.fixture(params=[zipped, mailed])
def bundle(request):
    return request.param


def found(content):
    return [(each.member, each.number, each.proved) for each in read(content).invoices]


def test_each_invoice_knows_its_member_and_the_member_can_be_had_again(bundle):
    content = bundle(("März.csv", table("1")), ("b.dat", interchange()))
    assert found(content) == [("März.csv", "1", True), ("b.dat", "1001", True)]
    assert member_bytes(content, "März.csv") == table("1")
    assert member_bytes(content, None) == content
    with pytest.raises(ReconError, match="holds no"):
        member_bytes(content, "c.pdf")


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_members_of_one_name_are_told_apart(bundle):
    content = bundle(("a.csv", table("1")), ("a.csv", table("2")))
    assert [member_bytes(content, each.member) for each in read(content).invoices] == [table("1"), table("2")]


def test_litter_logos_signatures_and_notes_are_passed_over(bundle):
    extras = [("__MACOSX/._a.csv", b"x"), ("Thumbs.db", b"x"), ("image001.png", logo()), ("smime.p7s", b"0\x82")]
    assert one(bundle(*extras, ("readme.txt", b"Thank you."), ("a.csv", table()))).proved


@pytest.mark.parametrize(
    "member", [("b.pdf", b"%PDF-1.4 cut"), ("b.txt", b"Pay 12.50"), ("b.zip", b"PK\x03\x04cut"), ("b.csv", b" ")]
)
def test_a_member_that_cannot_be_read_never_vanishes(bundle, member):
    good, bad = read(bundle(("a.csv", table()), member)).invoices
    assert good.proved and bad.member == member[0] and bad.doubts[0]


def test_a_zip_in_a_forwarded_mail_is_reached():
    content = mailed(("", message(("week.zip", zipped(("in/a.csv", table()))))))
    assert found(content) == [("forwarded.eml/week.zip/in/a.csv", "1001", True)]
    assert member_bytes(content, "forwarded.eml/week.zip/in/a.csv") == table()


def test_a_workbook_is_a_table_though_it_is_a_zip():
    book = workbook([line.split(",") for line in table().decode().splitlines()])
    assert found(book) == [(None, "1001", True)]
    assert found(zipped(("a.xlsx", book), method=zipfile.ZIP_STORED)) == [("a.xlsx", "1001", True)]


def test_one_invoice_in_two_formats_counts_once_by_its_fuller_reading(bundle):
    edi = interchange(transaction("N9*CN*P1 LX*1 L1*1***11900****400", total="11900"))
    assert found(bundle(("a.xml", ubl()), ("a.edi", edi))) == [("a.edi", "1001", True)]


def test_two_copies_in_one_format_are_left_for_the_duplicate_check(bundle):
    assert len(found(bundle(("a.csv", table()), ("b.csv", table())))) == 2


def test_a_bundle_with_no_invoice_says_so(bundle):
    assert "no invoice" in read(bundle()).problem


def test_a_mail_cut_short_is_reported():
    content = mailed(("a.csv", table()), ("b.csv", table("2")))
    assert "cut short" in read(content[: content.rindex(b"Content-Type") - 45]).invoices[-1].doubts[0]


def test_a_locked_member_asks_for_an_open_copy():
    content = bytearray(zipped(("a.csv", table())))
    content[content.index(b"PK\x01\x02") + 8] |= 1
    assert "password" in one(bytes(content)).doubts[0]


def test_a_member_larger_than_it_declares_is_not_unpacked():
    content = bytearray(zipped(("a.csv", b"0" * 1_000_000)))
    size = content.index(b"PK\x01\x02") + 24
    content[size : size + 4] = (10).to_bytes(4, "little")
    assert "damaged" in one(bytes(content)).doubts[0]


def test_nesting_past_the_limit_is_refused():
    content = table()
    for _ in range(4):
        content = zipped(("inner", content))
    assert "nested more than 3" in read(content).problem


@pytest.mark.parametrize(("limit", "cause"), [("MAX_UNPACKED_BYTES", "unpacks to more"), ("MAX_MEMBERS", "holds more")])
def test_expansion_past_a_limit_is_refused_whole(monkeypatch, limit, cause):
    monkeypatch.setattr(members, limit, 1)
    reading = read(zipped(("a.csv", table()), ("b.csv", table("2"))))
    assert cause in reading.problem and not reading.invoices
