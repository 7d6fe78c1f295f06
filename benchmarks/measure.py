"""Timing the real command, as a user runs it."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

import psutil

# An installed package has its bytecode, and a benchmark must never reach a real database or collector.
_LEFT_OUT = ("PYTHONDONTWRITEBYTECODE", "RECON_", "OTEL_", "ANTHROPIC_")


@dataclass(frozen=True)
class Measured:
    seconds: float
    cpu_seconds: float  # with that of its readers
    megabytes: list[float]  # the peak of each process, the command's own first
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:7.2f} s {self.cpu_seconds:7.2f} s CPU {max(self.megabytes, default=0):5.0f} MB"


def recon(*arguments: object) -> Measured:
    environment = {name: value for name, value in os.environ.items() if not name.startswith(_LEFT_OUT)}
    peaks: dict[int, float] = {}
    with TemporaryFile("w+") as output:
        cpu, start = _children_cpu(), time.perf_counter()
        command = [sys.executable, "-m", "recon", *map(str, arguments)]
        process = subprocess.Popen(command, stdout=output, stderr=output, env=environment)
        while process.poll() is None:
            _note_peaks(process.pid, peaks)
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.02 if time.perf_counter() - start < 3 else 0.25)
        seconds = time.perf_counter() - start
        output.seek(0)
        told = output.read()
    if process.returncode:
        sys.exit(f"recon {' '.join(command[3:])} ended with status {process.returncode}:\n{told}")
    return Measured(seconds, _children_cpu() - cpu, list(peaks.values()), told)


def machine() -> str:
    load = f", load {os.getloadavg()[0]:.1f} at the start" if hasattr(os, "getloadavg") else ""
    return f"{os.cpu_count()} cores, Python {sys.version.split()[0]}{load}"


def _children_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system


def _note_peaks(pid: int, peaks: dict[int, float]) -> None:
    with suppress(psutil.Error, OSError):
        for process in (psutil.Process(pid), *psutil.Process(pid).children()):
            peaks[process.pid] = max(peaks.get(process.pid, 0), _peak_bytes(process) / 1e6)


def _peak_bytes(process: psutil.Process) -> int:
    """Linux remembers the peak. Elsewhere it is the most that we happen to see."""
    status = Path(f"/proc/{process.pid}/status")
    lines = status.read_text().splitlines() if status.exists() else []
    return next((int(line.split()[1]) * 1024 for line in lines if line.startswith("VmHWM")), process.memory_info().rss)
