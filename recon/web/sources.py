"""Invoice files are opened in another process, so that one which hangs or crashes it costs only its own picture."""

import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, cast

from recon.domain.problems import Refused
from recon.web.excerpts import Excerpt, Sought

SECONDS_A_FILE: float = 20


@dataclass(frozen=True, slots=True)
class Source:
    sha256: str
    member: str | None
    load: Callable[[], bytes]


class Sources:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._worker: subprocess.Popen[bytes] | None = None
        self._held: tuple[str, str | None] | None = None  # the file that the worker has open

    def excerpt(self, source: Source, number: str | None, sought: Sequence[Sought]) -> Excerpt:
        return cast(Excerpt, self._ask(source, "excerpt", number, sought))

    def picture(self, source: Source, page: int) -> bytes:
        """A PNG."""
        return cast(bytes, self._ask(source, "picture", page))

    def close(self) -> None:
        worker, self._worker, self._held = self._worker, None, None
        if worker:
            worker.kill()
            with suppress(OSError, ValueError):
                worker.communicate()

    def _ask(self, source: Source, task: str, *arguments: object) -> Any:
        with self._lock:
            if self._worker is None or self._worker.poll() is not None:
                self.close()
                # -P keeps the workspace off the import path.
                command = [sys.executable, "-P", "-m", "recon.web.source_worker"]
                self._worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            worker, wanted = self._worker, (source.sha256, source.member)
            assert worker.stdin and worker.stdout
            file = None if wanted == self._held else (source.load(), source.member)
            watchdog = threading.Timer(SECONDS_A_FILE, worker.kill)
            watchdog.start()
            try:
                pickle.dump((file, task, arguments), worker.stdin)
                worker.stdin.flush()
                answer, problem = pickle.load(worker.stdout)
            except (OSError, EOFError, ValueError, pickle.UnpicklingError):
                self.close()
                raise Refused("The file could not be shown: it took too long, or broke the viewer.") from None
            finally:
                watchdog.cancel()
            self._held = None if problem else wanted
        if problem:
            raise Refused(problem)
        return answer
