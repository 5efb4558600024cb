"""Schemathesis on the whole API. SCHEMA_EXAMPLES=200 gives the long form."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.corpora import documents, records
from wordtide_workers.ingest import drain_inbox
from wordtide_workers.score import score_window

EXAMPLES = os.environ.get("SCHEMA_EXAMPLES")
CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
)


@pytest.mark.timeout(3600 if EXAMPLES else 400)
def test_no_request_gives_a_server_error_or_an_undocumented_answer(server, context, tmp_path):
    server.http.post("/api/documents", json=records(documents(150, context.clock())))
    drain_inbox()
    score_window()
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"]
    options = {
        "--seed": os.environ.get("FAULT_SEED", "1"),
        "--max-examples": EXAMPLES or "5",
        "--phases": "coverage,fuzzing",
        "--checks": ",".join(CHECKS),
        "--generation-database": "none",
        "--max-redirects": "0",
        "--request-timeout": "120",
        "--suppress-health-check": "all",
    }
    command += [f"{name}={value}" for name, value in options.items()]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    print(result.stdout, result.stderr)
    assert result.returncode == 0
