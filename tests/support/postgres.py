"""A throwaway PostgreSQL server of our own, which listens only on a socket in its own folder."""

import itertools
import os
import shutil
import signal
import subprocess
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

PASSWORD = "s3cret-of-the-test"
# Nothing here has to outlive the machine.
SETTINGS = ("listen_addresses=", "fsync=off", "full_page_writes=off", "shared_buffers=32MB", "autovacuum=off")


def programs():
    """The folder of the server's programs. Debian keeps them off the PATH."""
    debians = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    found = shutil.which("initdb") or (debians[-1] if debians else None)
    return found and Path(found).resolve().parent


def why_not():
    if not (find_spec("psycopg") and find_spec("procrastinate")):
        return "recon's extra `postgres` is not installed"
    return None if programs() else "PostgreSQL's server is not installed (apt install postgresql)"


class Postgres:
    """Its databases belong to `recon`, an ordinary role with a password."""

    def __init__(self, settings=SETTINGS):
        self.folder = Path(tempfile.mkdtemp(prefix="recon-pg-"))  # short, as a socket's path must be
        self._settings, self._numbers = settings, itertools.count()
        # The server refuses to run as root.
        self._as = {"cwd": self.folder} | ({"user": "postgres", "group": "postgres"} if os.geteuid() == 0 else {})
        if "user" in self._as:
            shutil.chown(self.folder, "postgres", "postgres")
        initdb = [programs() / "initdb", "-D", "data", "-U", "postgres", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run([*initdb, "-A", "trust"], check=True, capture_output=True, **self._as)
        (self.folder / "data" / "pg_hba.conf").write_text("local all postgres trust\nlocal all all password\n")
        self.start()
        self._release = int(self.sql("SHOW server_version_num")[0][0])
        self.sql(f"CREATE ROLE recon LOGIN PASSWORD '{PASSWORD}'")

    def start(self):
        import psycopg

        command = [programs() / "postgres", "-D", "data", "-k", self.folder, "-p", "5432"]
        with (self.folder / "log").open("ab") as log:
            self._server = subprocess.Popen([*command, *(f"--{s}" for s in self._settings)], stderr=log, **self._as)
        while True:
            try:
                return self.sql("SELECT 1")
            except psycopg.OperationalError:
                assert self._server.poll() is None, (self.folder / "log").read_text()
                time.sleep(0.02)

    def stop(self):
        """At once, as in a crash."""
        self._server.send_signal(signal.SIGQUIT)
        self._server.wait()

    def close(self):
        self.stop()
        shutil.rmtree(self.folder)

    def sql(self, statement, url=None):
        """As the server's administrator."""
        import psycopg

        name = self.name_in(url) if url else "postgres"
        with psycopg.connect(host=str(self.folder), port=5432, user="postgres", dbname=name, autocommit=True) as db:
            result = db.execute(statement)
            return result.fetchall() if result.description else None

    def new_database(self, like=None, options=""):
        """The URL of an empty one, or of a copy of the one at `like`."""
        name = f"recon_{next(self._numbers)}"
        options += " STRATEGY FILE_COPY" if self._release >= 150000 else ""  # twice as quick; before 15, the only way
        self.sql(f"CREATE DATABASE {name} OWNER recon TEMPLATE {self.name_in(like) if like else 'template0'} {options}")
        return f"postgresql://recon:{PASSWORD}@/{name}?host={self.folder}&port=5432"

    def drop(self, url):
        self.sql(f"DROP DATABASE {self.name_in(url)} WITH (FORCE)")

    @staticmethod
    def name_in(url):
        return url.partition("?")[0].rpartition("/")[2]
