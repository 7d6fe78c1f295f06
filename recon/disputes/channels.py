"""Which way a carrier's disputes go, and the adapter for each way."""

from contextlib import ExitStack, closing
from typing import NamedTuple

from recon.disputes.adapter import DisputeAdapter, NotSent
from recon.domain.contract import Contract, DisputeTerms
from recon.workspace import Workspace


class Route(NamedTuple):
    channel: str  # "outbox", "portal", or "custom" for an adapter passed in through the Python API
    address: str


class Channels(ExitStack):
    def __init__(self, workspace: Workspace, custom: DisputeAdapter | None = None) -> None:
        super().__init__()
        self._workspace, self._custom = workspace, custom
        self._adapters: dict[Route, DisputeAdapter] = {}

    def route(self, contract: Contract | None) -> Route:
        if self._custom is not None:
            return Route("custom", "")
        own = contract.disputes if contract else DisputeTerms()
        portal = own.portal or self._workspace.settings.disputes.portal
        if portal and own.channel in (None, "portal"):
            return Route("portal", portal)
        return Route("outbox", (contract.dispute_email if contract else None) or "")

    def adapter(self, route: Route) -> DisputeAdapter:
        if route not in self._adapters:
            self._adapters[route] = self._open(route)
        return self._adapters[route]

    def _open(self, route: Route) -> DisputeAdapter:
        workspace = self._workspace
        if route.channel == "outbox":
            from recon.disputes.outbox import Outbox

            receipts = workspace.checkpoints / "outbox-keys"
            return Outbox(workspace.outbox, receipts, workspace.settings.disputes.sender, route.address)
        if route.channel == "portal":
            from recon.disputes.portal import Portal

            return self.enter_context(closing(Portal(route.address)))
        if self._custom is None:
            raise NotSent("It was queued for an adapter of your own, and this run was given none.")
        return self._custom
