"""X12 210 (motor freight) and 110 (air freight) invoices."""

from dataclasses import replace

from recon.domain.invoice import Invoice
from recon.domain.reading import Hints, Reading
from recon.reading.edi.lines import amount_of, charges_of, split_lines
from recon.reading.signs import with_discounts_taken_off
from recon.text.x12 import Segment, TransactionSet, transaction_sets, x12_date

_INVOICES = ("210", "110")
_OTHER_BILLS = ("810", "310", "410", "812", "859", "880")
_REPLACING = ("RB", "CO")
_ADDING = ("BD", "AD")


def read_x12(content: bytes, hints: Hints) -> Reading:
    invoices, others = [], set()
    for each in transaction_sets(content):
        if each.kind in _INVOICES:
            invoices.append(_invoice(each))
        elif each.kind in _OTHER_BILLS or not each.kind or not each.complete:
            invoices.append(Invoice(read_by="x12", doubts=(_not_read(each.kind),)))
        else:
            others.add(each.kind)
    if invoices:
        return Reading(tuple(invoices))
    if not others:
        return Reading(problem="The X12 file is cut short, or holds no transaction set.")
    mend = " Status files (214) belong with the delivery records." if "214" in others else ""
    return Reading(problem=_not_read(", ".join(sorted(others))) + mend)


def _not_read(kind: str) -> str:
    if not kind:
        return "An invoice in the X12 file has lost its first segment (ST). Ask the carrier to send it again."
    return f"X12 {kind} is not read as an invoice: only 210 and 110 are."


def _invoice(transaction: TransactionSet) -> Invoice:
    first = {segment.tag: segment for segment in reversed(transaction.segments)}
    opening = first.get("B3", Segment(("B3",), 0))
    lines = split_lines(transaction.segments)
    heading = {segment.tag: segment for segment in reversed(lines[0].segments)}
    doubts: list[str] = []
    charges = tuple(charges_of(lines, opening, doubts))
    due = amount_of(opening[7])
    closing = next((amount_of(each[5]) for each in reversed(transaction.segments) if each.tag == "L3"), None)
    names = [each[2] for each in lines[0].segments if each.tag == "N1" and each[1] in ("CA", "RE", "RI", "PE")]
    issuers = [name for name in dict.fromkeys((opening[11], transaction.sender, *names)) if name]
    invoice = with_discounts_taken_off(
        Invoice(
            carrier=issuers[0] if issuers else None,
            carrier_clues=tuple(issuers[1:]),
            number=opening[2] or None,
            invoice_date=x12_date(opening[6]),
            due_date=x12_date(heading["ITD"][6]) if "ITD" in heading else None,
            currency=(first["C3"][1].upper() or None) if "C3" in first else None,
            total=closing if due is None else due,
            charges=charges,
            is_correction=opening[8] in _REPLACING,
            original_number=next(iter(lines[0].numbers.get("OI", ())), None),
            read_by="x12",
        )
    )
    if not transaction.complete:
        doubts.append("The invoice is cut short: its closing segment (SE) is missing.")
    if sum(segment.tag == "B3" for segment in transaction.segments) != 1:
        doubts.append("The invoice must have one opening segment (B3), and has not.")
    if invoice.total is None:
        doubts.append("The invoice states no total.")
    if invoice.adds_up and closing and closing != invoice.total:
        doubts.append(f"The invoice states two totals: {invoice.total} (B307) and {closing} (L305).")
    marks = (opening[8], "CR" if "B3A" in first and first["B3A"][1] == "CR" else "")
    for mark in marks:
        if len(mark) == 2 and mark.isalpha() and mark not in _REPLACING + _ADDING and not invoice.is_credit:
            doubts.append(f"The invoice is marked {mark}, which may mean that it is not to be paid as it stands.")
    return replace(invoice, doubts=tuple(doubts))
