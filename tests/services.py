"""A PostgreSQL and a Redis of the tests' own, on loopback, which keep no data."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import psycopg

from tests.needs import program
from tests.product import eventually


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


class Redis:
    def __init__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def __enter__(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(
            [program("redis-server"), *options], stdout=subprocess.DEVNULL
        )
        eventually(lambda: listening(self.port))
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    @contextmanager
    def down(self):
        """It comes back empty."""
        self.__exit__()
        yield
        self.__enter__()


class PostgreSQL:
    def __init__(self):
        self.port = free_port()
        self._numbers = count()

    def __enter__(self):
        self.folder = tempfile.mkdtemp(prefix="tessera-postgresql-")
        if os.geteuid() == 0:
            shutil.chown(self.folder, "postgres")
        options = ["-U", "tessera", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        assert self._run("initdb", *options).wait() == 0
        self._start()
        return self

    def __exit__(self, *_):
        self._stop()
        shutil.rmtree(self.folder)

    def restart(self):
        self._stop()
        self._start()

    def url(self, database):
        return f"postgres://tessera@127.0.0.1:{self.port}/{database}"

    def new_database(self, copy_of="template0"):
        """The address of a new database: an empty one, or a copy of the one at an address."""
        name = f"library_{next(self._numbers)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {copy_of.rpartition('/')[2]}")
        return self.url(name)

    def _start(self):
        options = ["-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-c", "fsync=off"]
        self.process = self._run("postgres", *options)
        eventually(self._accepts)

    def _stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.wait()

    def _accepts(self):
        assert self.process.poll() is None, "PostgreSQL did not start"
        with suppress(psycopg.OperationalError), psycopg.connect(self.url("postgres")):
            return True
        return False

    def _run(self, name, *options):
        debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), reverse=True)
        return subprocess.Popen(
            [program(name, *debian), "-D", self.folder, *options],
            user="postgres" if os.geteuid() == 0 else None,  # It refuses to run as root.
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )


def variables_for(postgresql, redis, **options):
    return {
        "TESSERA_DATABASE_URL": postgresql.new_database(**options),
        "TESSERA_REDIS_URL": redis.url,
    }
