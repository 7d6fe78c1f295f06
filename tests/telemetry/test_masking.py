import pytest

from recon.telemetry.masking import forget_secrets, mask, stack_of


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("mail to first.last+ap@mail.example.com failed", "mail to [email] failed"),
        ("postgresql://recon:p@ss@db.example.com/x", "postgresql://[secret]@db.example.com/x"),
        ("POST https://example.com/hook?sig=abc&x=1 gave 500", "POST https://example.com/hook?[secret] gave 500"),
        ("key sk-ant-dummy-0123456789abcdef", "key [secret]"),
        ("Authorization: Bearer abc.def.ghi-123", "Authorization: Bearer [secret]"),
        ("host=db password=hunter2 user=x", "host=db password=[secret] user=x"),
        ("pay DE89 3704 0044 0532 0130 00 or GB29NWBK60161331926819.", "pay [account] or [account]."),
        ("card 4111 1111 1111 1111, SSN 078-05-1120", "card [account], SSN [account]"),
        ("call (312) 555-0142, 312-555-0142 or +49 30 5550142", "call [phone], [phone] or [phone]"),
    ],
)
def test_secrets_and_personal_data_are_masked_by_their_shape(text, masked):
    assert mask(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "2026-11-02:ACME-312-555-0142 is disputed for 1,234,567.89.",
        "1Z999AA10123456784 and 4111111111111111 shipped on 2026-11-02 05:00",
        "2026-11-02:EURO-DE12345678901234 is matched.",
    ],
)
def test_keys_amounts_and_tracking_numbers_stay(text):
    assert mask(text) == text


def test_a_secret_in_the_environment_is_masked_whatever_its_shape(monkeypatch):
    monkeypatch.setenv("RECON_PORTAL_TOKEN", "plain words")
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", "x-team=other%20words")
    forget_secrets()
    try:
        assert mask("sent plain words and other words") == "sent [secret] and [secret]"
    finally:
        forget_secrets()


def test_an_exception_keeps_its_place_and_loses_the_values_that_it_and_its_cause_quote():
    try:
        try:
            int("The Consignee, 1 Main Street")
        except ValueError as error:
            raise RuntimeError("for ap@example.com") from error
    except RuntimeError as error:
        stack = stack_of(error)
    assert "RuntimeError: for [email]" in stack
    assert "ValueError: invalid literal for int() with base 10: [value]" in stack
    assert "test_masking.py:" in stack
    assert "Main Street" not in stack
