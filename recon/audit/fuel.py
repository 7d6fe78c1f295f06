"""The fuel surcharge: the index price, its value, and what that applies to."""

from collections.abc import Callable, Mapping
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal

from recon.audit.price import Doubt, Price, figure, lacking, rate_figure
from recon.domain.decision import Reason
from recon.domain.money import add, cents, percent_of, pretty
from recon.domain.shipment import Shipment
from recon.domain.terms import Fuel


def price_fuel(shipment: Shipment, terms: Fuel, base: Mapping[str, Decimal]) -> Price | Doubt:
    """`base` is the price of each kind that a percentage applies to."""
    found = _value_on(shipment, terms)
    if isinstance(found, Doubt):
        return found
    value, source = found
    if terms.method == "percent":
        amount = percent_of(add(base.values()), value)
        return Price(amount, lambda: f"{source()} {figure(value)}% of {_summed(base)} = {pretty(amount)}", rate=value)
    if not (miles := shipment.miles):
        return lacking(shipment, "miles", "the fuel surcharge")
    amount = cents(value * miles)

    def working() -> str:
        return f"{source()} {rate_figure(round(value, 6))} a mile × {figure(miles)} miles = {pretty(amount)}"

    return Price(amount, working, rate=value)


def _summed(prices: Mapping[str, Decimal]) -> str:
    return " + ".join(f"{kind.replace('_', ' ')} {pretty(price)}" for kind, price in prices.items())


def value_at(price: Decimal, terms: Fuel) -> Decimal | None:
    """The percentage, or the amount a mile, at this index price."""
    if terms.table is not None:
        step = terms.table.reached(price)
        return step[1] if step else None
    if terms.base_price is None or price < terms.base_price:
        return Decimal(0)
    rise, value = price - terms.base_price, terms.value
    if terms.miles_per_gallon:
        value += rise / terms.miles_per_gallon
    elif terms.price_step and terms.value_step:
        value += rise // terms.price_step * terms.value_step
    return value if terms.decimals is None else value.quantize(Decimal(1).scaleb(-terms.decimals), ROUND_HALF_UP)


def index_day(ship_date: date, terms: Fuel) -> date:
    return ship_date - timedelta(terms.lag_days)


def _value_on(shipment: Shipment, terms: Fuel) -> tuple[Decimal, Callable[[], str]] | Doubt:
    if terms.index is None:
        return terms.value, lambda: "the contract fixes fuel at"
    if shipment.ship_date is None:
        return lacking(shipment, "ship_date", "the fuel price")
    day = index_day(shipment.ship_date, terms)
    latest = terms.index.prices.reached(day)
    if latest is None or (day - latest[0]).days > terms.max_age_days:
        last = f"the last is of {latest[0]}, over {terms.max_age_days} days before" if latest else "all are after"
        return Doubt(Reason.NO_RATE, f"{terms.index.file} has no fresh fuel price", f"{last} {day}")
    for blank in terms.index.blank_days:
        if latest[0] < blank <= day:
            return Doubt(Reason.NO_RATE, f"{terms.index.file} lists a day without its fuel price", str(blank))
    value = value_at(latest[1], terms)
    if value is None:
        detail = f"{latest[1]} on {latest[0]} is below every from_price"
        return Doubt(Reason.NO_RATE, f"The fuel table doesn't reach down to the price in {terms.index.file}", detail)
    return value, lambda: _source(*latest, terms)


def _source(day: date, price: Decimal, terms: Fuel) -> str:
    source = f"the fuel index of {day}"
    if terms.lag_days:
        source += f" (in force {terms.lag_days} days before shipping)"
    source += f" is {price}, which"
    if terms.miles_per_gallon:
        source += f", less the base of {terms.base_price} and at {figure(terms.miles_per_gallon)} miles a gallon,"
    elif terms.table is None:
        source += f", at {terms.value_step} for each full {terms.price_step} above {terms.base_price},"
    return f"{source} gives"
