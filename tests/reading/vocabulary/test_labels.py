import pytest

from recon.reading.vocabulary import Role, meanings_of, role_of

LABELS = {
    Role.INVOICE_TOTAL: ["Invoice Total", "Amount due this period", "Rechnungsbetrag", "Total TTC", "Totaal incl. btw"],
    Role.DUE: ["Please pay this amount", "Zahlbetrag", "Net à payer", "TOTALDUE"],
    Role.TOTAL: ["Total charges", "Gesamtbetrag", "Importe total"],
    Role.SUBTOTAL: ["Shipment total", "Rechnungssumme ohne USt.", "Total HT", "Base imponible"],
    Role.CARRIED: ["Carried forward", "Übertrag", "Suma y sigue"],
    Role.BALANCE: ["Previous balance", "Past due", "Solde précédent"],
    Role.PAYMENT: ["Payments received", "Bereits bezahlt"],
    Role.INCLUDED_TAX: ["inkl. 19% MwSt."],
    Role.ASIDE: ["Total weight", "Amount enclosed"],
    Role.CHARGE_OR_SUM: ["Total fuel", "Total taxes"],
    Role.CHARGE: ["Admin fee", "Balance due: liftgate", "Weight correction", "Limited access"],
}


@pytest.mark.parametrize(("label", "role"), [(label, role) for role, labels in LABELS.items() for label in labels])
def test_a_label_says_what_its_amount_is(label, role):
    assert role_of(label) is role


@pytest.mark.parametrize("label", ["Invoice #", "Rechnungsnummer", "N° de facture", "Factuurnr.", "INVOICENO."])
def test_a_label_is_read_by_its_parts(label):
    assert meanings_of(label) == {"invoice", "number"}


def test_words_that_the_vocabulary_lacks_are_not_spelled_from_scraps():
    assert meanings_of("Admin") == {"unknown"}
    assert meanings_of("Lieferdatum") == {"date", "unknown"}
