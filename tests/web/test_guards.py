import pytest

from recon.domain.problems import ReconError
from recon.web import app as web_app
from recon.web.guards import own_path
from recon.web.server import listening
from tests.support.shipper import BATCH, key
from tests.support.site import Visitor, fields_of, text_of

MARKUP = '<script>alert("x")</script>'


def test_the_site_answers_to_no_other_name(app):
    for host in ["example.com", "localhost.example.com", "localhost@example.com", "localhost/x", ""]:
        assert Visitor(app).client.get("/", headers={"Host": host}).status_code == 400


def test_it_answers_to_the_loopback_on_any_port(app):
    for host in ["localhost", "LOCALHOST:8000", "127.0.0.1:9", "[::1]:8000"]:
        assert Visitor(app).client.get("/", headers={"Host": host}).status_code == 200


def test_a_decision_needs_this_browsers_token_and_our_own_origin(night, portal, app, analyst):
    form = fields_of(analyst.get("/invoice", key=key("1")), "/decide") | {"action": "approve"}
    others = fields_of(Visitor(app).get("/sign-in"), "/sign-in")["form_token"]
    for data, headers in [
        (form | {"form_token": ""}, {}),
        (form | {"form_token": "é"}, {}),
        (form | {"form_token": others}, {}),
        (form, {"Origin": "http://localhost:9999"}),
        (form, {"Origin": "null"}),
        (form, {"Sec-Fetch-Site": "same-site"}),
    ]:
        assert analyst.client.post("/decide", data=data, headers=headers).status_code == 403
    assert portal.taken == []
    analyst.client.post("/decide", data=form, headers={"Origin": "http://localhost", "Sec-Fetch-Site": "same-origin"})
    assert len(portal.taken) == 1


def test_every_route_is_guarded_whoever_added_it(staff, app):
    stranger, viewer = Visitor(app), Visitor(app)
    viewer.sign_in("viewer")
    routes = [route for router in web_app.ROUTERS for route in router.routes]
    assert len(routes) > 15
    for route in routes:
        if "POST" in route.methods:
            assert (stranger.post(route.path).status_code, viewer.post(route.path).status_code) == (403, 403), (
                route.path
            )
        else:
            assert stranger.get(route.path).url.path == "/sign-in", route.path


def test_a_form_past_the_limit_is_refused_unread(analyst):
    assert analyst.post("/decide", note="x" * 4_000_001).status_code == 413


def test_every_answer_forbids_foreign_scripts_and_framing(analyst):
    for path in ["/", "/nowhere", "/invoice", "/invoice?key=none"]:
        headers = analyst.get(path).headers
        assert "script-src 'self';" in headers["content-security-policy"]
        assert "frame-ancestors 'none'" in headers["content-security-policy"]
        assert (headers["x-content-type-options"], headers["cache-control"]) == ("nosniff", "no-store")


def test_invoice_text_stays_text_on_every_page(shipper, analyst):
    shipper.delivered("T1")
    odd = MARKUP.replace("/", "")
    rows = f"carrier,invoice number,tracking,description,amount\nACME,7{odd},T1,Freight,100.00\n"
    rows += f"ACME,7{odd},T1,{MARKUP},5.00\nACME,7{odd},T2{MARKUP},Freight,5.00\n"
    shipper.file(f"{odd}.csv", rows.encode())
    shipper.run()
    [item] = shipper.queue()
    analyst.post("/sign-in", by=MARKUP)
    analyst.decide(item.key, "snooze", until="2199-01-01", note=MARKUP)
    pages = [analyst.get(path, key=item.key) for path in ("/invoice", "/invoice/reading", "/invoice/source")]
    pages += [analyst.get("/queue", snoozed=1), analyst.get("/batch", id=BATCH), analyst.get("/search", q=MARKUP + "z")]
    pages += [analyst.get("/queue", cause=MARKUP, carrier=MARKUP), analyst.get("/invoice", key=MARKUP)]
    for page in pages:
        assert "&lt;script&gt;" in page.text and "<script>" not in page.text, page.url


def test_an_invoice_file_is_only_ever_a_download(shipper, analyst):
    page = f"<html>{MARKUP}</html>".encode()
    shipper.file('bill"; é.html', page)
    shipper.run()
    [item] = shipper.queue()
    file = analyst.get("/invoice/file", key=item.key)
    assert (file.content, file.headers["content-type"]) == (page, "application/octet-stream")
    assert file.headers["content-disposition"] == "attachment; filename*=UTF-8''bill%22%3B%20%C3%A9.html"
    assert "sandbox" in file.headers["content-security-policy"]
    assert analyst.get("/invoice/picture", key=item.key).status_code == 404


def test_a_decision_without_a_name_is_refused(night, app):
    nameless = Visitor(app)
    assert "names its person" in text_of(nameless.decide(key("2"), "decline"))
    nameless.decide(key("2"), "decline", by="contrôleur")
    assert "contrôleur : decline" in nameless.read("/invoice", key=key("2"))


@pytest.mark.parametrize("address", ["//example.com", "/\\example.com", "https://example.com", "/\t/example.com", ""])
def test_signing_in_never_leads_off_the_site(address):
    assert own_path(address) == "/"


@pytest.mark.parametrize("options", [{"host": "0.0.0.0"}, {"host": ""}, {"names": ["recon.example.com"]}])
def test_other_machines_are_served_only_with_accounts(shipper, monkeypatch, options):
    monkeypatch.setattr("recon.web.server._bound", lambda *_: pytest.fail("It went on to listen."))
    with pytest.raises(ReconError, match="recon users add"), listening(shipper.workspace, **options):
        pass


def test_a_port_in_use_is_told_plainly(shipper):
    with listening(shipper.workspace) as first, pytest.raises(ReconError, match="another with --port"):
        listening(shipper.workspace, port=first.listener.getsockname()[1]).__enter__()


def test_a_mangled_address_gets_a_page_and_no_crash(night, analyst):
    for query in ("page=x", "page=-3", "page=" + "9" * 30, "done=-1", "snoozed=maybe", "need=%00"):
        for path in ("/queue?", f"/invoice?key={key('1')}&", f"/batch?id={BATCH}&", "/batches?"):
            assert analyst.get(path + query).status_code in (200, 400)


def test_without_accounts_nothing_is_shown_through_a_proxy(app):
    assert Visitor(app).client.get("/queue", headers={"X-Forwarded-For": "127.0.0.1"}).url.path == "/sign-in"
