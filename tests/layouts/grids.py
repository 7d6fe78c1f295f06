"""Details that put several charges on one row."""

from itertools import zip_longest

from recon.domain.invoice import DISCOUNT, FUEL, LINEHAUL
from recon.domain.money import add
from tests.layouts.listings import fact_columns, fact_rows, facts, name
from tests.layouts.table import Block, Column, Row, Table

_USUAL = (LINEHAUL, DISCOUNT, FUEL)


def _charge_names(shipments, kinds=None):
    lines = [line for shipment in shipments for line in shipment.lines if kinds is None or line.kind in kinds]
    lines.sort(key=lambda line: (*_USUAL, line.kind).index(line.kind))
    return list(dict.fromkeys(line.name for line in lines))


def _cell(style, shipments, charge):
    amount = add(line.amount for shipment in shipments for line in shipment.lines if line.name == charge)
    return style.money(amount) if amount else style.pick("empty cell", ("", "", "-", style.money(amount)))


def _several(items, size):
    return [items[at : at + size] for at in range(0, len(items), size)]


def grid(paper, style, bill):
    """A row a shipment and a column a charge. The rarer charges may share a column, with their names beside it."""
    shared = style.pick("shared column", range(3)) == 0
    names = _charge_names(bill.shipments, _USUAL if shared else None)
    blocks = []
    for shipment in bill.shipments:
        cells = facts(style, shipment) | {f"={charge}": _cell(style, [shipment], charge) for charge in names}
        rest = [
            {"other": line.name, "extra": style.money(line.amount)} for line in shipment.lines if line.name not in names
        ]
        first = cells | (rest[0] if rest else {}) | {"amount": style.money(shipment.total)}
        blocks.append(Block([Row(first, amount=shipment.total), *map(Row, rest[1:])]))
    if style.has("subtotals") and not shared:
        sums = {f"={charge}": _cell(style, bill.shipments, charge) for charge in names}
        blocks.append(Block([Row(sums | {"amount": style.money(bill.freight)}, style.word("group_total"), bold=True)]))
    columns = [
        *(column for column in fact_columns(style) if column.key != "destination"),
        *(Column(f"={charge}", charge, "right") for charge in names),
        Column("other", style.word("other")),
        Column("extra", style.word("other_amount"), "right"),
        Column("amount", style.word("shipment_total"), "right"),
    ]
    Table(paper, columns, blocks).draw()


def column_a_shipment(paper, style, bill):
    for group in _several(bill.shipments, 4):
        keyed = {each.reference: each for each in group}
        rows = [
            Row({"label": style.word(fact)} | {key: facts(style, each)[fact] for key, each in keyed.items()})
            for fact in ("shipped", "weight")
        ]
        for charge in _charge_names(group):
            rows.append(Row({"label": charge} | {key: _cell(style, [each], charge) for key, each in keyed.items()}))
        totals = {key: style.money(each.total) for key, each in keyed.items()}
        rows.append(Row({"label": style.word("shipment_total")} | totals, bold=True))
        columns = [Column("label", style.word("reference")), *(Column(key, key, "right") for key in keyed)]
        Table(paper, columns, [Block(rows)]).draw()
        paper.down()


def _pair_columns(across):
    return [column for n in range(across) for column in (Column(f"name{n}"), Column(f"amount{n}", align="right"))]


def charges_side_by_side(paper, style, bill):
    """Under each shipment's facts, its charges run across the page in two or three lists."""
    across = 2 if style.has("mainframe") else style.pick("lists", (2, 2, 3))
    blocks = []
    for shipment in bill.shipments:
        rows = fact_rows(style, shipment)
        for lines in _several(shipment.lines, across):
            cells = {f"name{n}": line.text for n, line in enumerate(lines)}
            cells |= {f"amount{n}": style.money(line.amount) for n, line in enumerate(lines)}
            rows.append(Row(cells, amount=add(line.amount for line in lines)))
        if style.has("subtotals"):
            total = {f"name{across - 1}": style.word("shipment_total")}
            rows.append(Row(total | {f"amount{across - 1}": style.money(shipment.total)}, bold=True))
        blocks.append(Block(rows))
    Table(paper, _pair_columns(across), blocks, f"amount{across - 1}").draw()


def shipments_side_by_side(paper, style, bill):
    def entries(n, shipment):
        said = [(name(style, shipment), ""), (f"{style.date(shipment.shipped)}  {style.weight(shipment.weight)}", "")]
        said += [(line.text, style.money(line.amount)) for line in shipment.lines]
        said += [(style.word("shipment_total"), style.money(shipment.total))] * style.has("subtotals")
        return [{f"name{n}": text, f"amount{n}": amount} for text, amount in said]

    blocks = []
    for pair in _several(bill.shipments, 2):
        lists = [entries(n, shipment) for n, shipment in enumerate(pair)]
        levels = zip_longest(lists[0], lists[1] if len(lists) > 1 else [], fillvalue={})
        blocks.append(Block([Row(left | right, bold=at == 0) for at, (left, right) in enumerate(levels)]))
    Table(paper, _pair_columns(2), blocks, "amount0").draw()
