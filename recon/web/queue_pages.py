"""The queue, as a list or by cause, and the search of all invoices."""

from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from recon.review.queue import Filters, grouped, in_all, items
from recon.store import listing, queue
from recon.web.rendering import url
from recon.web.visit import Viewer, paging
from recon.web.walk import Walking

PER_PAGE = 50
_FACETS = ("need", "reason", "cause", "carrier")

router = APIRouter()


@router.get("/queue")
def the_queue(visit: Viewer, walk: Walking, view: str = "", page: int = 1) -> Response:
    filters = walk.filters
    with visit.site.store.reading() as db:
        both = queue.tally(db, visit.today, filters.batch)
        tally = [row for row in both if row.snoozed == filters.snoozed]
        fitting = _fitting(tally, filters)
        count = sum(row.invoices for row in fitting)
        causes = grouped(fitting, lambda row: row.cause) if view == "causes" else []
        page, start = paging(page, len(causes) or count, PER_PAGE)
        shown = [] if causes else items(db, filters, start, PER_PAGE)
    return visit.page(
        "queue.html",
        walk=replace(walk, done=0),
        view="causes" if view == "causes" else "",
        page=page,
        per_page=PER_PAGE,
        count=count,
        total=in_all(pair for group in grouped(fitting, lambda row: row.need) for pair in group.amounts.items()),
        others=sum(row.invoices for row in both if row.snoozed != filters.snoozed),
        items=shown,
        causes=causes[start : start + PER_PAGE],
        cause_count=len(causes),
        needs={group.name: group.count for group in grouped(tally, lambda row: row.need)},
        reasons=grouped(_fitting(tally, replace(filters, reason="")), lambda row: row.reason),
        carriers=grouped(_fitting(tally, replace(filters, carrier="")), lambda row: row.carrier),
    )


@router.get("/review")
def review(visit: Viewer, walk: Walking) -> Response:
    """Start on the most pressing."""
    with visit.site.store.reading() as db:
        first = items(db, walk.filters, 0, 1)
    return visit.redirect(walk.to("/invoice", key=first[0].key) if first else walk.to("/queue"))


@router.get("/search")
def search(visit: Viewer, q: Annotated[str, Query(max_length=200)] = "") -> Response:
    with visit.site.store.reading() as db:
        found = listing.search(db, q)
    if len(found) == 1:
        return visit.redirect(url("/invoice", key=found[0].key, shipment=q))
    return visit.page("search.html", searched=q, lines=found, most=listing.MOST_FOUND)


def _fitting(tally: Any, filters: Filters) -> list[Any]:
    wanted = [(name, value) for name in _FACETS if (value := getattr(filters, name))]
    return [row for row in tally if all(getattr(row, name) == value for name, value in wanted)]
