import subprocess
import time
from types import SimpleNamespace

import httpx
import pytest

from tests.support.processes import PROGRAM, environment, free_port, wait_for


@pytest.fixture
def server(context, tmp_path):
    """`wordtide serve` alone on `context`'s Redis. No worker runs, so no feed is ever fetched."""
    context.clock.now = time.time()
    port, log = free_port(), tmp_path / "serve.log"
    variables = environment(redis_url=context.settings.redis_url, port=port)
    url = f"http://127.0.0.1:{port}"
    with (
        log.open("w") as output,
        subprocess.Popen(
            [*PROGRAM, "serve"], cwd=tmp_path, env=variables, stderr=output
        ) as process,
        httpx.Client(base_url=url, timeout=120, trust_env=False) as http,
    ):
        try:
            wait_for(lambda: http.get("/readyz").is_success)
            yield SimpleNamespace(http=http, url=url, port=port, pid=process.pid)
        finally:
            process.terminate()
    assert "Traceback" not in log.read_text()
