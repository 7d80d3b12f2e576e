"""A temporary PostgreSQL server that listens on the loopback address, with fsync and synchronous commit on."""

import atexit
import os
import re
import shutil
import signal
import subprocess
import uuid
from pathlib import Path
from typing import Any

import psycopg

from .processes import Process, free_port, temp_dir, wait_until

POSTGRES_BIN = max(Path("/usr/lib/postgresql").glob("*/bin"))
DEFAULT_SETTINGS = ("shared_buffers=1GB", "max_wal_size=8GB", "track_commit_timestamp=on")
LOOPBACK_ONLY = ("listen_addresses=127.0.0.1", "unix_socket_directories=")


class Postgres:
    def __init__(self, *settings: str, standby_of: "Postgres | None" = None) -> None:
        """Starts a server. Each setting, such as "wal_level=logical", overrides the default."""
        self.settings = (*DEFAULT_SETTINGS, *LOOPBACK_ONLY, *settings)
        self.port = free_port()
        self.data_dir = temp_dir()
        self.process_options: dict[str, Any] = {"cwd": self.data_dir}
        # PostgreSQL refuses to run as root.
        if os.geteuid() == 0:
            shutil.chown(self.data_dir, "postgres")
            self.process_options["user"] = "postgres"

        if standby_of:
            flags = ["--dbname", standby_of.url("postgres"), "--write-recovery-conf", "--checkpoint=fast"]
            self._run("pg_basebackup", "--no-sync", *flags)
        else:
            self._run("initdb", "--no-sync", "--username=postgres", "--auth=trust", "--encoding=UTF8")
        self.start()

    def promote(self) -> None:
        self._run("pg_ctl", "promote")

    def _run(self, program: str, *arguments: str) -> None:
        Process([POSTGRES_BIN / program, "-D", self.data_dir, *arguments], **self.process_options).wait_for_success()

    def start(self) -> None:
        """Starts the server and waits until it is ready. After a crash, it starts with the same data."""
        flags = [f"--{setting}" for setting in self.settings]
        command = [POSTGRES_BIN / "postgres", "-D", self.data_dir, "-p", self.port, *flags]
        self.process = Process(command, **self.process_options)
        atexit.register(self.crash)
        wait_until("PostgreSQL answers", self._is_ready)

    def crash(self) -> None:
        """Stops the server and its child processes without a checkpoint, so the next start runs crash recovery."""
        self.process.stop(signal.SIGQUIT)

    def url(self, database_name: str) -> str:
        return f"postgres://postgres@127.0.0.1:{self.port}/{database_name}"

    def create_database(self) -> str:
        """Creates an empty database and returns its URL."""
        name = f"db_{uuid.uuid4().hex[:12]}"
        sql(self.url("postgres"), f"CREATE DATABASE {name}")
        return self.url(name)

    def dump(self, database_url: str) -> bytes:
        return subprocess.check_output([POSTGRES_BIN / "pg_dump", database_url])

    def copy_database(self, database_url: str) -> str:
        """Restores a dump into a new database, and returns the name of that."""
        copy_url = self.create_database()
        command = [str(POSTGRES_BIN / "psql"), "--set=ON_ERROR_STOP=1", copy_url]
        subprocess.run(command, input=self.dump(database_url), stdout=subprocess.DEVNULL, check=True)
        return copy_url.split("/")[-1]

    def drop_database(self, database_url: str) -> None:
        name = database_url.split("/")[-1]
        sql(self.url("postgres"), f"DROP DATABASE {name} WITH (FORCE)")

    def _is_ready(self) -> bool:
        exit_status = subprocess.call([POSTGRES_BIN / "pg_isready", "-q", "-d", self.url("postgres")])
        return exit_status == 0


def sql(database_url: str, statement: str, *parameters: object) -> list[tuple[Any, ...]]:
    """Runs SQL on a new connection, and returns the rows, if there are any."""
    with psycopg.connect(database_url, autocommit=True) as connection:
        # With None, psycopg does not look for placeholders, so the statement may contain a percent sign.
        cursor = connection.execute(statement, parameters or None)
        # A SELECT without columns has rows, and an empty description.
        if cursor.description is None:
            return []
        return cursor.fetchall()


def query_int(database_url: str, query: str) -> int:
    """Returns the first column of the query's first row. NULL counts as zero."""
    first_row = sql(database_url, query)[0]
    return int(first_row[0] or 0)


def with_port(database_url: str, port: int) -> str:
    return re.sub(r":\d+/", f":{port}/", database_url)
