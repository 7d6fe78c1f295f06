from datetime import timedelta

import pytest

from recon.domain.problems import Refused
from recon.review import accounts
from recon.store.engine import sqlite_path
from recon.web import sign_in
from tests.support.commands import recon
from tests.support.shipper import key
from tests.support.site import PASSWORD, Visitor, fields_of, open_site

pytestmark = pytest.mark.usefixtures("staff")


def is_signed_in(visitor):
    return visitor.get("/queue").url.path == "/queue"


def test_signing_in_goes_on_to_the_page_that_was_asked_for(app):
    visitor = Visitor(app)
    asked = visitor.get("/queue", need="approval")
    before = dict(visitor.client.cookies)
    arrived = visitor.submit(asked, "/sign-in", name=" Reviewer ", password=PASSWORD)
    assert str(arrived.url) == "http://localhost/queue?need=approval"
    assert dict(visitor.client.cookies) != before


def test_a_wrong_name_and_a_wrong_password_get_the_same_answer(app):
    for name, password in [("viewer", "a wrong password"), ("nobody", PASSWORD), ("viewer", "")]:
        visitor = Visitor(app)
        assert "don&#39;t match" in visitor.sign_in(name, password).text
        assert not is_signed_in(visitor)


def test_five_wrong_tries_shut_a_name_out_for_a_while(app, monkeypatch):
    visitor = Visitor(app)
    assert [visitor.sign_in("Approver", "wrong").status_code for _ in range(6)] == [403] * 5 + [429]
    assert visitor.sign_in("approver").status_code == 429
    assert Visitor(app).sign_in("viewer").status_code == 200
    monkeypatch.setattr(sign_in, "WINDOW_SECONDS", 0)
    assert visitor.sign_in("approver").status_code == 200


def test_one_address_may_not_try_many_names_though_it_signs_in_between(app, monkeypatch):
    monkeypatch.setattr(sign_in, "TRIES_AN_ADDRESS", 3)
    visitor = Visitor(app)
    tries = [visitor.sign_in(name).status_code for name in ("a", "b", "viewer", "c", "d")]
    assert tries == [403, 403, 200, 403, 429]


def test_a_cookie_is_worthless_after_signing_out(app):
    visitor, copy = Visitor(app), Visitor(app)
    visitor.sign_in("viewer")
    copy.client.cookies.update(visitor.client.cookies)
    assert is_signed_in(copy)
    visitor.post("/sign-out")
    assert not is_signed_in(copy)


def test_a_sign_in_expires(app, monkeypatch):
    monkeypatch.setattr(accounts, "SIGNED_IN_FOR", timedelta(seconds=-1))
    visitor = Visitor(app)
    visitor.sign_in("viewer")
    assert not is_signed_in(visitor)


def test_a_new_password_or_a_removal_signs_out_at_once(shipper, app):
    viewer, reviewer = Visitor(app), Visitor(app)
    viewer.sign_in("viewer"), reviewer.sign_in("reviewer")
    accounts.set_password(app.state.site.store, "viewer", "another long password")
    recon(shipper, "users", "remove", "reviewer")
    assert not is_signed_in(viewer) and not is_signed_in(reviewer)
    assert viewer.sign_in("viewer", "another long password").status_code == 200


def test_a_role_changes_from_the_next_page_on_and_the_account_names_the_decision(night, portal, app):
    visitor = Visitor(app)
    visitor.sign_in("reviewer")
    assert "Approve and send" not in visitor.read("/invoice", key=key("1"))
    assert visitor.decide(key("1"), "approve").status_code == 409
    recon(night, "users", "role", "reviewer", "approver")
    visitor.decide(key("1"), "approve", by="someone else")
    assert len(portal.taken) == 1
    assert "reviewer : approve, 900.00 USD" in visitor.read("/invoice", key=key("1"))


def test_a_viewer_is_offered_no_decision(night, app):
    viewer = Visitor(app)
    viewer.sign_in("viewer")
    for number in "135":
        page = viewer.get("/invoice", key=key(number))
        assert "Acme Freight" in page.text and "/decide" not in page.text


def test_a_public_site_stays_shut_when_its_last_account_is_removed(shipper):
    with open_site(shipper, ["recon.example.com"]) as app:
        for name in ("viewer", "reviewer", "approver"):
            accounts.remove(app.state.site.store, name)
        visitor = Visitor(app, "https://recon.example.com")
        first = visitor.get("/sign-in")
        assert "Secure" in first.headers["set-cookie"] and "HttpOnly" in first.headers["set-cookie"]
        visitor.client.post("/sign-in", data=fields_of(first, "/sign-in") | {"by": "analyst"})
        assert not is_signed_in(visitor)


@pytest.mark.sqlite
def test_the_store_holds_neither_passwords_nor_cookies(shipper, app):
    visitor = Visitor(app)
    visitor.sign_in("viewer")
    stored = b"".join(
        path.read_bytes() for path in shipper.workspace.checkpoints.glob(f"{sqlite_path(shipper.workspace).name}*")
    )
    assert b"$argon2id$" in stored
    assert not any(secret.encode() in stored for secret in (PASSWORD, *visitor.client.cookies.values()))


def test_an_account_needs_a_free_name_and_a_long_password(app):
    for name, password, told in [
        ("VIEWER", PASSWORD, "already"),
        ("clerk", "too short", "12 to"),
        (" \n", PASSWORD, "needs a name"),
    ]:
        with pytest.raises(Refused, match=told):
            accounts.add(app.state.site.store, name, "viewer", password)
