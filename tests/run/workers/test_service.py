"""Real workers, really killed and frozen."""

import shutil
import signal
from datetime import UTC, datetime, timedelta

import pytest

from recon.domain.problems import ReconError
from tests.support.commands import recon
from tests.support.machines import until
from tests.support.portal import FakePortal

BATCHES = ("2026-11-02", "2026-11-03")
EACH = 40


def fill(shipper, each=EACH):
    """The second batch repeats a number and bills some shipments again, so the order of deciding shows."""
    shipper.delivered(*(f"T{number}" for number in range(2 * each)))
    for batch, first in zip(BATCHES, (0, each), strict=True):
        for number in range(first, first + each):
            shipment = f"T{number if number % 7 else number // 2}"
            shipper.invoice(f"{number:03}", (shipment, 100 if number % 5 else 150), batch=batch)
    shipper.invoice("001", ("T1", 100), batch=BATCHES[1])
    shipper.file("torn.pdf", b"%PDF-1.7 and no more", batch=BATCHES[1])


def reports(shipper):
    return [shipper.report(batch) for batch in BATCHES]


def single_run(new_shipper, each=EACH):
    alone, portal = new_shipper(), FakePortal()
    fill(alone, each)
    alone.settings(f'disputes.portal = "{portal.url}"')
    alone.run()
    portal.close()
    return reports(alone), portal.taken


def stop(*workers):
    for worker in workers:
        worker.terminate()
    assert [worker.wait() for worker in workers] == [0] * len(workers)
    assert not [worker.said() for worker in workers if "Traceback" in worker.said()]


@pytest.mark.cluster
def test_three_workers_one_killed_and_one_frozen_while_reading_give_a_single_runs_reports(
    shipper, portal, machines, new_shipper
):
    fill(shipper)
    killed, frozen, sound = (machines.worker(name) for name in "abc")
    run = machines.start("runner", "run")
    machines.freeze_while_reading(killed)
    killed.kill()
    machines.freeze_while_reading(frozen)
    until(lambda: portal.taken)
    frozen.send_signal(signal.SIGCONT)

    assert run.wait() == 0, run.said()
    assert (reports(shipper), portal.taken) == single_run(new_shipper)
    assert len(portal.requests) == len(portal.taken)
    assert sound.logged().count("is handed out again") >= 2
    assert "this machine reads" not in run.said().lower()
    until(lambda: len(machines.live_workers()) == 2)
    assert machines.sql(f"SELECT * FROM {machines.schema}.parcel") == []
    stop(frozen, sound)


@pytest.mark.cluster
def test_workers_finish_the_night_when_one_after_another_dies_or_freezes_while_deciding(
    shipper, portal, machines, new_shipper
):
    fill(shipper)
    machines.slow_down_deciding()
    workers = [machines.worker(name) for name in "abc"]
    deadline = datetime.now(UTC) + timedelta(hours=1)
    run = machines.start("runner", "run", "--deadline", deadline.isoformat())

    def successor():
        return until(lambda: next((each for each in workers if machines.decides(each)), None))

    machines.freeze_while_deciding(run)
    run.kill()
    workers.remove(killed := successor())
    machines.freeze_while_deciding(killed)
    killed.kill()
    workers.remove(frozen := successor())
    machines.freeze_while_deciding(frozen)
    successor()
    frozen.send_signal(signal.SIGCONT)

    until(lambda: machines.runs()[-1][0])
    assert machines.runs() == [(None, deadline)] * 3 + [("verified", deadline)]
    assert (reports(shipper), portal.taken) == single_run(new_shipper)
    until(lambda: "lost" in frozen.said() or "taken over" in frozen.said())
    stop(frozen, *workers)


@pytest.mark.cluster
def test_a_night_goes_on_after_the_server_restarts_and_after_its_worker_is_stopped(
    shipper, portal, machines, new_shipper, postgres
):
    fill(shipper)
    machines.slow_down_deciding()
    workers = [machines.worker(name) for name in "ab"]
    run = machines.start("runner", "run")
    machines.freeze_while_deciding(run)
    postgres.stop()
    run.send_signal(signal.SIGCONT)
    assert (run.wait(), "Traceback" in run.said()) == (2, False)
    postgres.start()

    workers.remove(stopped := until(lambda: next((each for each in workers if machines.decides(each)), None)))
    machines.freeze_while_deciding(stopped)
    stopped.terminate()
    stopped.send_signal(signal.SIGCONT)

    until(lambda: machines.runs()[-1][0] == "verified")
    assert [reason for reason, _ in machines.runs()] == [None, "interrupted", "verified"]
    assert (reports(shipper), portal.taken) == single_run(new_shipper)
    until(lambda: machines.live_workers() - {each.worker_id for each in (stopped, *workers)})  # enrolled afresh
    stop(stopped, *workers)


@pytest.mark.cluster
def test_the_run_reads_for_itself_once_the_last_worker_is_dead(shipper, portal, machines, new_shipper):
    fill(shipper)
    worker = machines.worker("a")
    run = machines.start("runner", "run")
    machines.freeze_while_reading(worker)
    worker.kill()
    assert (run.wait(), "No worker is left" in run.said()) == (0, True)
    assert (reports(shipper), portal.taken) == single_run(new_shipper)


@pytest.mark.cluster
def test_a_worker_that_sees_other_records_reads_nothing(shipper, portal, machines, new_shipper, tmp_path):
    stale = shutil.copytree(shipper.data, tmp_path / "stale")
    fill(shipper, 3)
    worker = machines.worker("a", data=stale)
    run = machines.start("runner", "run")
    assert (run.wait(), run.said().count("sees other delivery records")) == (0, 1)
    assert (reports(shipper), portal.taken) == single_run(new_shipper, 3)
    assert "files of job" not in worker.logged()


@pytest.mark.sqlite
def test_a_worker_needs_postgres(shipper):
    with pytest.raises(ReconError, match="Workers share a PostgreSQL database"):
        recon(shipper, "worker")
