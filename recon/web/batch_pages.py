"""Batches: the list, one batch with its invoices and reports, and reruns."""

import io

from fastapi import APIRouter, Response

from recon.domain.problems import Refused
from recon.reports.formats import WRITERS, write_report
from recon.reports.report import report_on
from recon.store import Session, batches, listing
from recon.store.tables import BatchRow
from recon.text.files import safe_name
from recon.web.rendering import url
from recon.web.reruns import Job
from recon.web.standings import standings_of
from recon.web.visit import Approver, Reviewer, Viewer, download, paging

BATCHES_A_PAGE, INVOICES_A_PAGE, CHANGES_A_PAGE = 30, 100, 100

router = APIRouter()


@router.get("/batches")
def every_batch(visit: Viewer, page: int = 1) -> Response:
    with visit.site.store.reading() as db:
        every = batches.every(db)[::-1]
        page, start = paging(page, len(every), BATCHES_A_PAGE)
        standings, _ = standings_of(db, every[start : start + BATCHES_A_PAGE])
    return visit.page("batches.html", standings=standings, page=page, count=len(every), per_page=BATCHES_A_PAGE)


@router.get("/batch")
def one_batch(visit: Viewer, id: str, status: str = "", page: int = 1, verify: bool = False) -> Response:
    """Verifying reads the whole batch and its inbox, so it is done only when asked for."""
    with visit.site.store.reading() as db:
        [standing], _ = standings_of(db, [_named(db, id)])
        count = standing.statuses[status] if status else standing.statuses.total()
        page, start = paging(page, count, INVOICES_A_PAGE)
        lines = listing.of_batch(db, id, status, start, INVOICES_A_PAGE)
        report = report_on(db, visit.workspace, id) if verify else None
    return visit.page(
        "batch.html", section="/batches", standing=standing, shown=status, lines=lines, page=page, count=count,
        per_page=INVOICES_A_PAGE, report=report, formats=list(WRITERS), running=visit.site.reruns.running,
    )  # fmt: skip


@router.get("/batch/report")
def report(visit: Viewer, id: str, format: str) -> Response:
    if format not in WRITERS:
        raise Refused(f"A report comes as {', '.join(WRITERS)}.")
    out = io.BytesIO()
    with visit.site.store.reading() as db:
        write_report(db, report_on(db, visit.workspace, _named(db, id).id), format, out)
    return download(out.getvalue(), f"{safe_name(id)}.{'txt' if format == 'text' else format}")


@router.post("/rerun/preview")
def preview(visit: Reviewer) -> Response:
    site = visit.site
    with site.store.reading() as db:
        job = Job(_named(db, visit.field("batch")).id, visit.name, is_preview=True, grounds=site.grounds())
    site.reruns.start(visit.workspace, site.store, job)
    return visit.redirect(url("/rerun", job=job.id))


@router.post("/rerun")
def rerun(visit: Approver) -> Response:
    """It may send disputes, so it takes an approver who has seen its preview."""
    site = visit.site
    seen = site.reruns.get(visit.field("job"))
    job = Job(seen.batch_id, visit.name, is_preview=False, grounds=site.grounds())
    site.reruns.start(visit.workspace, site.store, job, seen)
    return visit.redirect(url("/rerun", job=job.id))


@router.post("/rerun/stop")
def stop(visit: Reviewer) -> Response:
    job = visit.site.reruns.get(visit.field("job"))
    if job.is_running:
        job.stop.interrupted = True
    return visit.redirect(url("/rerun", job=job.id))


@router.get("/rerun")
def progress(visit: Viewer, job: str, page: int = 1) -> Response:
    found = visit.site.reruns.get(job)
    running = found.is_running  # asked first, since it may end while the page is written
    changes = found.result.changes if found.result else []
    page, start = paging(page, len(changes), CHANGES_A_PAGE)
    return visit.page(
        "rerun.html", section="/batches", job=found, running=running, changes=changes[start : start + CHANGES_A_PAGE],
        page=page, count=len(changes), per_page=CHANGES_A_PAGE,
    )  # fmt: skip


def _named(db: Session, batch_id: str) -> BatchRow:
    batch = batches.get(db, batch_id)
    if batch is None:
        raise Refused(f"No batch named {batch_id} has been run.")
    return batch
