"""Real Wordtide processes for tests and benchmarks."""

import json
import os
import socket
import subprocess
import sys
import time

import httpx

PROGRAM = [sys.executable, "-m", "wordtide_service"]


def wait_for(condition, seconds=60):
    """The condition's first true value. A server that is not up yet counts as false."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            if value := condition():
                return value
        except httpx.TransportError:
            pass
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.05)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def environment(**settings):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("WORDTIDE_")}
    return inherited | {f"WORDTIDE_{k.upper()}": str(v) for k, v in settings.items()}


class Daemon:
    """`wordtide run` in a folder of its own. Use it as a context manager."""

    def __init__(self, folder, *arguments, **settings):
        self.folder = folder
        self.arguments = arguments
        defaults = {"data_dir": folder / "data", "port": free_port(), "score_interval": "1s"}
        settings = defaults | settings
        self.environment = environment(**settings)
        self.url = f"http://127.0.0.1:{settings['port']}"
        self.http = httpx.Client(base_url=self.url, timeout=30, trust_env=False)
        self.log = folder / "daemon.log"

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__(True)
            raise
        return self

    def __exit__(self, failure, *_):
        self.stop()
        self.http.close()
        if failure:
            print(self.log.read_text())

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*PROGRAM, "run", *self.arguments],
                cwd=self.folder,
                env=self.environment,
                stdout=log,
                stderr=log,
            )
        wait_for(lambda: self.process.poll() is not None or self.http.get("/readyz").is_success)
        assert self.process.poll() is None, self.log.read_text()

    def stop(self):
        self.process.terminate()
        return self.process.wait(20)

    def command(self, *arguments, **options):
        return subprocess.run(
            [*PROGRAM, *map(str, arguments)],
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
            check=False,
            **options,
        )

    def post(self, records):
        body = "\n".join(json.dumps(record, ensure_ascii=False) for record in records)
        return self.http.post("/api/documents", content=body)

    def status(self):
        return self.http.get("/api/status").json()

    def settle(self, documents, seconds=60):
        """Wait until that many documents are in the window and have been scored."""

        def settled():
            status = self.status()
            return status.get("queued") == 0 and status["scored_documents"] == documents

        wait_for(settled, seconds)
