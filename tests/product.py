"""Tessera as a user runs it: real processes on a home of their own."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from tests.needs import ROOT


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return value


def children(process, command):
    """The ids of a process's own children that run this management command."""
    table = subprocess.check_output(["ps", "-A", "-ww", "-o", "pid=,ppid=,args="], text=True)
    rows = (line.split() for line in table.splitlines())
    return [int(row[0]) for row in rows if row[1:2] == [str(process.pid)] and command in row]


@dataclass
class Server:
    process: subprocess.Popen
    url: str
    link: str
    greeting: str


@dataclass
class Product:
    home: Path
    variables: dict = field(default_factory=dict)
    program: tuple = (sys.executable, ROOT / "manage.py")

    def spawn(self, *arguments, **options):
        return subprocess.Popen(
            [*self.program, *map(str, arguments)],
            env={**os.environ, "TESSERA_HOME": str(self.home), **self.variables},
            text=True,
            **{"stdout": subprocess.PIPE, **options},
        )

    def run(self, *arguments):
        process = self.spawn(*arguments, stderr=subprocess.PIPE)
        try:
            output = process.communicate(timeout=600)
        finally:
            process.kill()
        return subprocess.CompletedProcess(arguments, process.returncode, *output)

    def json(self, *arguments):
        result = self.run(*arguments, "--json")
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    def refusal(self, *arguments):
        """The one line with which the command refuses bad input."""
        result = self.run(*arguments)
        assert (result.returncode != 0, result.stdout) == (True, "")
        (line,) = result.stderr.splitlines()
        return line

    def evaluate(self, expression):
        """The JSON value of an expression over the models, for what no command prints."""
        script = f"import json; print(json.dumps({expression}))"
        result = self.run("shell", "-v", 0, "-c", script)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    @contextmanager
    def running(self, *arguments, **options):
        process = self.spawn(*arguments, **options)
        try:
            yield process
        finally:
            process.kill()
            process.communicate()

    @contextmanager
    def started(self, *arguments):
        process = self.spawn("start", "--port", 0, "--no-browser", *arguments)
        try:
            greeting = ""
            while "Ctrl-C" not in greeting:
                line = process.stdout.readline()
                assert line, "start ended without a link"
                greeting += line
            link = re.search(r"(https?://[^/\s]+)/sign-in/\S+", greeting)
            yield Server(process, link[1], link[0], greeting)
        finally:
            process.send_signal(signal.SIGINT)
            process.communicate(timeout=60)
