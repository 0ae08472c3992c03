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
