"""Electronic invoices: UBL (Peppol, XRechnung), CII (Factur-X, ZUGFeRD 2) and ZUGFeRD 1."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from xml.etree.ElementTree import Element

from recon.domain.invoice import TAX, Charge, Invoice
from recon.domain.money import ZERO, add
from recon.domain.reading import Hints, Reading
from recon.reading.einvoice.charges import charges_of, every
from recon.reading.einvoice.syntax import SYNTAXES, Syntax
from recon.reading.einvoice.tree import UnreadableXml, day, in_currency, number, parse, text, texts
from recon.reading.signs import as_credit

# Document types of UNTDID 1001.
_CREDIT_NOTES = ("81", "83", "261", "262", "296", "308", "381", "396", "420", "458", "532")
_CORRECTED, _PRO_FORMA = "384", "325"


def read_xml(content: bytes, hints: Hints) -> Reading:
    """A file that is broken, or is other XML, gives a `problem`."""
    try:
        root = parse(content)
    except UnreadableXml as error:
        return Reading(problem=str(error))
    if invoices := tuple(_invoice(document, syntax, hints) for document, syntax in _documents(root)):
        return Reading(invoices)
    return Reading(problem=f"The XML is not a UBL, CII or ZUGFeRD invoice: it is a {root.tag!r}.")


def _documents(element: Element) -> Iterator[tuple[Element, Syntax]]:
    """A network such as Peppol may deliver an invoice in an envelope."""
    syntax = SYNTAXES.get(element.tag)
    if syntax and texts(element, *syntax.number, *syntax.total):
        yield element, syntax
    else:
        for child in element:
            yield from _documents(child)


def _invoice(document: Element, syntax: Syntax, hints: Hints) -> Invoice:
    doubts: list[str] = []
    currency, sellers = text(document, *syntax.currency), texts(document, *syntax.seller)
    type_code = text(document, *syntax.type_code)
    charges = charges_of(document, syntax, hints, doubts)
    if tax := _tax(document, syntax, currency):
        charges.append(Charge("VAT", tax, kind=TAX))
    total = _total(document, syntax)
    rounding = number(document, *syntax.rounding)
    if rounding and total == add(charge.amount for charge in charges) + rounding:  # older profiles round the total
        charges.append(Charge("Rounding", rounding))
    if total is None:
        doubts.append("The invoice states no total.")
    if type_code == _PRO_FORMA:
        doubts.append("It is a pro forma invoice, which is not to be paid.")
    invoice = Invoice(
        carrier=sellers[0] if sellers else None,
        carrier_clues=tuple(sellers[1:]),
        number=text(document, *syntax.number) or None,
        invoice_date=day(document, *syntax.issued),
        due_date=day(document, *syntax.due),
        currency=currency.upper() or None,
        total=total,
        charges=tuple(charges),
        original_number=text(document, *syntax.original) or None,
        read_by="xml",
    )
    if document.tag == "CreditNote" or type_code in _CREDIT_NOTES:
        if invoice.is_credit:
            doubts.append("It is a credit note with a negative total, which some senders mean as a charge.")
        invoice = as_credit(invoice)
    # A "corrected invoice" below zero takes something off its original, and doesn't replace it.
    return replace(invoice, is_correction=type_code == _CORRECTED and not invoice.is_credit, doubts=tuple(doubts))


def _total(document: Element, syntax: Syntax) -> Decimal | None:
    if (total := number(document, *syntax.total)) is not None:
        return total
    payable = number(document, *syntax.payable)
    return None if payable is None else payable + (number(document, *syntax.prepaid) or ZERO)


def _tax(document: Element, syntax: Syntax, currency: str) -> Decimal:
    amounts = in_currency(every(document, syntax.tax), currency)
    if len({amount.text for amount in amounts}) == 1:
        amounts = amounts[:1]  # the second statement, where the books are in the invoice's currency too
    return add(number(amount, ".") or ZERO for amount in amounts or every(document, syntax.tax_by_rate))
