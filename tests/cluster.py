"""A PostgreSQL server of the tests' own, on a Unix socket."""

import os
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg
import pytest
from programs import POSTGRESQL, find_postgresql, is_root_only

PASSWORD = "hunter2-of-the-tests"


class Cluster:
    def __enter__(self):
        self._programs = find_postgresql()
        if not self._programs:
            pytest.fail("PostgreSQL is missing. `make programs` fetches it.", pytrace=False)
        self.folder = Path(tempfile.mkdtemp(prefix="drp-pg-", dir="/tmp"))  # a socket's path has to be short
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        (self.folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(self.folder, self._user)
        if self._programs.is_relative_to(POSTGRESQL) and is_root_only(POSTGRESQL):
            self._programs = shutil.copytree(POSTGRESQL, self.folder / "programs", symlinks=True) / "bin"
        self._run("initdb", "-U", "drp", "-A", "password", "--pwfile=password", "-EUTF8", "--no-locale", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop("immediate")
        shutil.rmtree(self.folder)

    def start(self):
        self._run("pg_ctl", "start", "-l", "log", "-o", f"-k {self.folder} -c listen_addresses='' -c fsync=off")

    def stop(self, mode="fast"):
        self._run("pg_ctl", "stop", "-m", mode)

    def url(self, database):
        return f"postgresql://drp:{PASSWORD}@/{database}?host={self.folder}"

    def new_database(self):
        name = f"drp_{secrets.token_hex(4)}"
        sql(self.url("postgres"), f"CREATE DATABASE {name}")
        return self.url(name)

    def _run(self, program, *arguments):
        command = [self._programs / program, *arguments, "-D", "data"]
        subprocess.run(command, cwd=self.folder, user=self._user, check=True, stdout=subprocess.DEVNULL)


def sql(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


def cut_connections(url):
    others = "datname = current_database() AND pid <> pg_backend_pid()"
    sql(url, f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}")
