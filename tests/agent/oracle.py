"""What a model that makes no mistakes would submit, worked out from the truth about a document."""

from itertools import groupby

from recon.agent.arguments import CitedInvoice
from recon.domain.references import canonical
from recon.reading.layouts.printout import Printout, find
from recon.text.dates import find_dates, parse_date


def submission(lines, truths):
    """Raises LookupError where a value can't be found on the lines."""
    starts = [1, *(_cite(lines, truth.number, page=True) for truth in truths[1:])]
    ends = [*starts[1:], lines[-1].page.number + 1]
    return [
        CitedInvoice.model_validate(_invoice([line for line in lines if start <= line.page.number < end], truth))
        for start, end, truth in zip(starts, ends, truths, strict=True)
    ]


def _invoice(lines, truth):
    printout, used, shipments = Printout(lines), set(), []
    for reference, charges in groupby(truth.charges, key=lambda charge: charge.reference):
        mentions = [line.number for line in lines if reference and find(line, reference)]
        cited = [_charge(printout, charge, mentions or [lines[-1].number], used) for charge in charges if charge.amount]
        line = min(mentions, key=lambda number: abs(number - cited[0]["line"]), default=None)
        shipments.append({"reference": line and {"line": line, "text": reference}, "charges": cited})
    totals = [cell for cell in printout.amounts if abs(cell.amount) == abs(truth.total) and cell not in used]
    total = [cell for cell in totals if printout.label_before(cell)][-1:] or totals
    return {
        "first_page": lines[0].page.number,
        "carrier": _cite(lines, truth.carrier) if any(find(line, truth.carrier or "") for line in lines) else None,
        "number": _cite(lines, truth.number),
        "invoice_date": _date(lines, truth.invoice_date),
        "due_date": _date(lines, truth.due_date),
        "total": {"line": total[0].line, "text": total[0].text},
        "shipments": shipments,
    }


def _charge(printout, charge, near, used):
    def described(cell):
        beside = [c.text for c in printout.cells_before(cell) if c.is_wording][:2]
        around = [c.text for n in (-1, 1) if (line := printout.line(cell.line + n)) for c in line.cells]
        wanted = canonical(charge.description)
        for rank, texts in enumerate((beside, [printout.heading(cell)], around)):
            for text in filter(canonical, texts):
                if wanted in canonical(text) or canonical(text)[:5] in wanted[:12]:
                    return rank, charge.description if wanted in canonical(text) else text
        return 3, charge.description

    cells = [cell for cell in printout.amounts if abs(cell.amount) == abs(charge.amount) and cell not in used]
    if not cells:
        raise LookupError(charge)
    last = max((cell.line for cell in used), default=0)
    cell = min(cells, key=lambda c: (described(c)[0], c.line < last, min(abs(c.line - n) for n in near), -c.left))
    used.update(other for other in cells if other is cell)
    return {"line": cell.line, "description": described(cell)[1], "amount": cell.text}


def _cite(lines, text, page=False):
    line = [line for line in lines if find(line, text)][0]  # noqa: RUF015 (an IndexError is a LookupError)
    return line.page.number if page else {"line": line.number, "text": text}


def _date(lines, day):
    for line in lines if day else ():
        for match in find_dates(line.text):
            if day in (parse_date(match.group(), "dmy"), parse_date(match.group(), "mdy")) and find(
                line, match.group()
            ):
                return {"line": line.number, "text": match.group()}
    return None
