"""[agent] and [budget]."""

from datetime import time
from decimal import Decimal

from pydantic import Field

from recon.settings.section import Amount, ClockTime, Section, WebAddress


class Budget(Section):
    """Per batch, but for the deadline, which is the whole run's."""

    turns: int = Field(30, ge=0)
    tokens: int = Field(400_000, ge=0)
    cost_usd: Amount = Decimal("5.00")
    cost_per_invoice_usd: Amount = Decimal("0.50")
    deadline: ClockTime = time(5)
    catch_up_hours: float = Field(4, gt=0, le=24)


class Agent(Section):
    enabled: bool = False  # invoices leave the machine only when the user says so
    model: str = "claude-sonnet-5-6"
    base_url: WebAddress | None = None
