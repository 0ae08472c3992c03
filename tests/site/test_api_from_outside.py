"""The API as its clients meet it: over HTTP, on a running server."""

import os
import re
import subprocess
import sys

import pytest

from retrieval.vision.landscapes import landscape
from tests.needs import ROOT, program


@pytest.fixture
def variables(demo_product):
    token = demo_product.run("token").stdout.strip()
    with demo_product.started() as server:
        yield os.environ | {"API": f"{server.url}/api/v1", "TOKEN": token}


def test_the_examples_in_the_docs_work(variables, tmp_path):
    program("curl")
    landscape(500).image.save(tmp_path / "photo.jpg")
    examples = dict(re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.S))

    def output(*command):
        return subprocess.check_output(command, cwd=tmp_path, env=variables, text=True)

    assert '"system_query": [18, 34]' in output("sh", "-ec", examples["sh"])
    assert re.fullmatch(
        r"\d{2,} photos, .*\npending\n", output(sys.executable, "-c", examples["python"])
    )


def test_schemathesis_finds_no_server_error(variables, tmp_path):
    command = [
        *(sys.executable, "-m", "schemathesis.cli", "run", f"{variables['API']}/openapi.json"),
        *("--header", f"Authorization: Bearer {variables['TOKEN']}"),
        *("--checks", "not_a_server_error,response_schema_conformance"),
        *("--max-examples", "20", "--seed", "1", "--phases", "coverage,fuzzing"),
        # A generated path could be "/", and the server would index this whole machine.
        *("--exclude-name", "POST /api/v1/folders"),
    ]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
