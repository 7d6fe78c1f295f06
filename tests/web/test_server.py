import re
import signal
import ssl

import httpx2
import pytest
import trustme

from recon.domain.problems import ReconError
from recon.web.server import listening


def test_recon_serve_speaks_https_and_ends_cleanly_on_ctrl_c(shipper):
    authority, trust = trustme.CA(), ssl.create_default_context()
    authority.configure_trust(trust)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(shipper.root / "site.pem")
    with shipper.start("serve", "--port", "0", "--certificate", "site.pem") as server:
        try:
            address = re.search(r"https://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            page = httpx2.get(address, verify=trust, trust_env=False, timeout=60)
            server.send_signal(signal.SIGINT)
            assert (server.communicate(timeout=60)[1], server.returncode) == ("", 0)
        finally:
            server.kill()
    assert "No night has run yet" in page.text and "Secure" in page.headers["set-cookie"]


def test_a_file_that_is_no_certificate_is_told_plainly(shipper):
    (file := shipper.root / "site.pem").write_text("not one")
    with pytest.raises(ReconError, match="not a PEM certificate"), listening(shipper.workspace, certificate=file):
        pass
