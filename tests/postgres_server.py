"""A real PostgreSQL server in a scratch folder, on a loopback port of its own and behind a password."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import pytest

PASSWORD = "made-up-" + "Zq7xK2"
ENTRY = "RECALL_POSTGRES_BIN"
_UNPRIVILEGED = {"user": "nobody", "extra_groups": []} if getattr(os, "geteuid", lambda: 1)() == 0 else {}


def give_up(reason):
    (pytest.fail if os.environ.get("RECALL_REQUIRE_POSTGRES") else pytest.skip)(reason)


def installs() -> list[Path]:
    """Folders with `initdb`: those named in RECALL_POSTGRES_BIN, the one on the PATH, then Debian's."""
    named = [Path(folder, "initdb") for folder in os.environ.get(ENTRY, "").split(os.pathsep) if folder]
    found = [*named, shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)]
    return [Path(path).resolve().parent for path in found if path and Path(path).exists()]


def has_pgvector(programs):
    debian = Path("/usr/share/postgresql", programs.parent.name, "extension/vector.control")
    return debian.exists() or any((programs.parent / "share").glob("**/extension/vector.control"))


class Server:
    def __init__(self, programs, folder, durable):
        self.programs, self.folder, self.data, self._numbers = programs, folder, folder / "data", count()
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        (folder / "password").write_text(PASSWORD)
        login = ["-U", "team", "-A", "password", "--pwfile", folder / "password"]
        self._run("initdb", "--no-sync", "--locale=C", "--encoding=UTF8", *login)
        with (self.data / "postgresql.conf").open("a") as settings:
            settings.write(f"port = {self.port}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\n")
            settings.write(f"shared_buffers = 32MB\nfsync = {durable}\n")

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log", self.folder / "log")

    def stop(self, mode="fast"):
        """`immediate` is a crash: nothing is flushed, and the next start must recover from the log."""
        if (self.data / "postmaster.pid").exists():
            self._run("pg_ctl", "stop", "--wait", "--mode", mode)

    @contextmanager
    def down(self, mode="fast"):
        self.stop(mode)
        try:
            yield
        finally:
            self.start()

    def url(self, database, user="team"):
        return f"postgresql://{user}:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    @contextmanager
    def database(self, options=""):
        name = f"test{next(self._numbers)}"
        sql(self.url("postgres"), f"CREATE DATABASE {name} TEMPLATE template0 {options}")
        try:
            yield self.url(name)
        finally:
            sql(self.url("postgres"), f"DROP DATABASE {name} WITH (FORCE)")

    def _run(self, program, *arguments):
        command = [self.programs / program, "-D", self.data, *arguments]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, **_UNPRIVILEGED)
        assert done.returncode == 0, done.stdout + done.stderr


def sql(url, statement):
    import psycopg

    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else []


@contextmanager
def running(*, pgvector=False, durable=False):
    """Without `pgvector`, an install that lacks the extension is preferred, so that both paths are tested."""
    try:
        import psycopg  # noqa: F401
    except ImportError:
        give_up("psycopg is not installed; install the extra `postgres`")
    fitting = [programs for programs in installs() if has_pgvector(programs) == pgvector]
    if not (choices := fitting if pgvector else fitting or installs()):
        give_up(f"no PostgreSQL{' with pgvector' * pgvector} was found; install one, or name its bin folder in {ENTRY}")
    # Not under pytest's own folder, which the server's user may not enter.
    with tempfile.TemporaryDirectory(prefix="recall-postgres-") as folder:
        if _UNPRIVILEGED:
            shutil.chown(folder, _UNPRIVILEGED["user"])
        server = Server(choices[0], Path(folder), durable)
        try:
            server.start()
            yield server
        finally:
            server.stop("immediate")
