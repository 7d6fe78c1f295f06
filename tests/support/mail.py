"""A real mail server on the loopback address, with faults to order."""

import asyncio
import socket
import ssl
from email import message_from_bytes, policy

import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

USERNAME, PASSWORD = "audit", "not-a-real-password"


class MailServer:
    """A fault is used up when its step comes: ("RCPT" or "DATA", a reply, or "drop", "hang" or "take and drop")."""

    def __init__(self, security="none", certificate_for="127.0.0.1"):
        self.mails, self.faults, self.logins = [], [], 0
        self.security, self.authority = security, trustme.CA()
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        self.authority.issue_cert(certificate_for).configure_cert(context)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        options = {
            "none": {},
            "tls": {"ssl_context": context},
            "starttls": {"tls_context": context, "require_starttls": True, "authenticator": self._authenticate},
        }
        self._controller = Controller(
            self, "127.0.0.1", self.port, server_hostname="mail.example.com", **options[security]
        )
        self._controller.start()

    @property
    def settings(self):
        return {"host": "127.0.0.1", "port": self.port, "security": self.security, "sender": "audit@example.com"}

    @property
    def toml(self):
        return "".join(f"smtp.{name} = {value!r}\n" for name, value in self.settings.items())

    def close(self):
        self._controller.stop()

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return await self._answer(server, self._fault("RCPT"))

    async def handle_DATA(self, server, session, envelope):
        fault = self._fault("DATA")
        if fault in (None, "take and drop"):
            mail = message_from_bytes(envelope.content, policy=policy.default)
            mail.envelope = envelope
            self.mails.append(mail)
        return await self._answer(server, fault)

    def _fault(self, step):
        return self.faults.pop(0)[1] if self.faults and self.faults[0][0] == step else None

    async def _answer(self, server, fault):
        if fault == "hang":
            await asyncio.sleep(60)
        if fault in ("drop", "take and drop"):
            server.transport.abort()
        return fault or "250 OK"

    def _authenticate(self, server, session, envelope, mechanism, given):
        self.logins += 1
        return AuthResult(
            success=(given.login.decode(), given.password.decode()) == (USERNAME, PASSWORD), handled=False
        )
