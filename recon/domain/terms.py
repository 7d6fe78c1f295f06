"""What a contract says a shipment costs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Literal

from recon.domain.tariff import LaneTable, Steps

LinehaulMethod = Literal["per_hundredweight", "per_package", "per_mile", "flat"]
FuelMethod = Literal["percent", "per_mile"]
Evidence = Literal["record", "rate_only", "review"]


@dataclass(frozen=True, slots=True)
class Linehaul:
    method: LinehaulMethod
    rates: LaneTable[Decimal]
    zones: LaneTable[str] | None = None
    discount_percent: Decimal = Decimal(0)
    minimum: Decimal = Decimal(0)
    dim_divisor: Decimal | None = None
    weight_step: Decimal | None = None  # weights round up to it
    classes: tuple[tuple[Decimal, Decimal, str], ...] = ()  # from, to, and the class that those are rated as


@dataclass(frozen=True, slots=True)
class FuelIndex:
    file: str
    prices: Steps[date]
    blank_days: tuple[date, ...] = ()  # listed without a price: the one before no longer holds

    @property
    def latest(self) -> date:
        return self.prices.points[-1]


@dataclass(frozen=True, slots=True)
class Fuel:
    """The value comes from `table`; else from the formula, given `base_price`; else it is fixed."""

    method: FuelMethod
    index: FuelIndex | None = None  # None for a fixed value
    table: Steps[Decimal] | None = None
    value: Decimal = Decimal(0)  # the fixed value, or the formula's at `base_price`
    base_price: Decimal | None = None
    miles_per_gallon: Decimal | None = None
    price_step: Decimal | None = None
    value_step: Decimal | None = None
    decimals: int | None = None  # to which the formula's value is rounded
    lag_days: int = 0
    max_age_days: int = 14
    also_on: frozenset[str] = frozenset()  # the accessorials that a percentage applies to, besides the linehaul


@dataclass(frozen=True, slots=True)
class Accessorial:
    """At most one way of pricing is set; with none, the contract only names the charge."""

    flat: Decimal | None = None
    per_hundredweight: Decimal | None = None
    per_hour: Decimal | None = None
    pass_through_up_to: Decimal | None = None
    minimum: Decimal = Decimal(0)
    free_minutes: Decimal = Decimal(0)
    evidence: Evidence = "record"


@dataclass(frozen=True, slots=True)
class Terms:
    linehaul: Linehaul | None = None
    fuel: Fuel | None = None
    accessorials: Mapping[str, Accessorial] = field(default_factory=dict)
