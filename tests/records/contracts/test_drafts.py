import pytest

from recon.domain.invoice import Invoice
from recon.domain.terms import Accessorial
from recon.records.contracts import draft_charge, draft_contract
from tests.records.contracts.saved import HEAD, load


@pytest.mark.parametrize("name", ["Bolt Parcel", 'Bolt "Express"\\\ntax_percent = 99', "Überland 🚚"])
def test_a_drafted_contract_loads_names_its_carrier_and_prices_nothing(tmp_path, name):
    carriers, problems = load(tmp_path, {"draft.toml": draft_contract(name, "EUR")})
    contract = carriers.named_on(Invoice(name)).latest
    assert (problems, contract.currency, contract.tax_percent, contract.terms.linehaul) == ([], "EUR", None, None)


@pytest.mark.parametrize("description", ["Port congestion 2 x 20.00", "395", "Überlänge", "保管料", 'a"]\nflat = 9'])
def test_a_drafted_charge_loads_names_its_charge_and_gives_it_no_price(tmp_path, description):
    carriers, problems = load(tmp_path, {"draft.toml": HEAD + draft_charge(description)})
    contract = carriers.get("ACME").latest
    assert problems == []
    assert contract.terms.accessorials[contract.charge_names.kind(description)] == Accessorial(evidence="review")
