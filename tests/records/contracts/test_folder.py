from datetime import date

from recon.domain.invoice import Invoice
from recon.records.contracts import load_contracts
from tests.records.contracts.saved import HEAD, load, only_problem

OTHER = 'carrier = "BOLT"\nname = "Bolt Parcel"\ncurrency = "USD"\n'


def test_a_carrier_may_have_several_contracts_one_after_another(tmp_path):
    files = {"b.toml": HEAD + "valid_to = 2026-06-30", "a.toml": HEAD + 'valid_from = 2026-07-01\naliases = ["AFL"]'}
    carriers, problems = load(tmp_path, files)
    (carrier,) = carriers
    assert (problems, carriers.names) == ([], ("ACME", "Acme Freight Lines", "AFL"))
    assert (carrier.contract_on(date(2026, 6, 30)).file, carrier.latest.file) == (
        "contracts/b.toml",
        "contracts/a.toml",
    )


def test_contracts_may_not_share_a_day(tmp_path):
    files = {"a.toml": HEAD + "valid_to = 2026-07-01", "b.toml": HEAD + "valid_from = 2026-07-01"}
    assert "b.toml, line 4: it is in force on the same days as contracts/a.toml" in only_problem(tmp_path, files)


def test_carriers_may_not_share_a_name(tmp_path):
    files = {"a.toml": HEAD, "b.toml": OTHER + 'aliases = ["acme freight-lines"]'}
    assert "b.toml, line 4: 'acme freight-lines' also names the carrier ACME" in only_problem(tmp_path, files)


def test_every_files_problems_are_told_and_a_shared_tables_only_once(tmp_path):
    linehaul = '[linehaul]\nmethod = "flat"\nrates = "rates.csv"'
    files = {"a.toml": HEAD + linehaul, "b.toml": OTHER + linehaul, "c.toml": "=", "rates.csv": "rate\n1x\n"}
    problems = load(tmp_path, files)[1]
    assert [(each.file, each.line) for each in problems] == [("contracts/c.toml", 1), ("contracts/rates.csv", 2)]


def test_desktop_litter_is_passed_over_and_a_hidden_txt_ending_is_pointed_out(tmp_path):
    carriers, (problem,) = load(tmp_path, {"._a.toml": b"\0\5", "a.toml": HEAD, "b.toml.txt": OTHER})
    assert (len(carriers), problem.file, problem.stops_run) == (1, "contracts/b.toml.txt", False)


def test_a_missing_folder_holds_no_contracts(tmp_path):
    carriers, problems = load_contracts(tmp_path / "contracts", tmp_path)
    assert (list(carriers), problems) == ([], [])


def test_accounts_in_two_currencies_may_share_a_name_and_the_invoices_currency_tells_them_apart(tmp_path):
    canadian = 'carrier = "ACME-CA"\nname = "Acme Freight Lines"\ncurrency = "CAD"\naliases = ["ACME"]'
    carriers, problems = load(tmp_path, {"a.toml": HEAD, "b.toml": canadian})
    assert problems == []
    assert [carriers.named_on(Invoice("ACME", currency=each)).id for each in ("USD", "CAD")] == ["ACME", "ACME-CA"]
    assert carriers.named_on(Invoice("ACME", currency="USD", currency_guessed=True)) is None
