"""A throwaway Redis."""

import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.processes import wait_for
from wordtide_service.private_redis import find_server

# Where a Redis is installed if there is none on PATH.
TOOLS = Path(__file__).parents[2] / ".tools"


@contextmanager
def redis_server(*options):
    """Its URL. It keeps nothing on disk unless the options say so."""
    with tempfile.TemporaryDirectory() as folder:
        socket = Path(folder, "redis.sock")
        command = [find_server(TOOLS), "--port", "0", "--unixsocket", str(socket), "--save", ""]
        with subprocess.Popen(
            [*command, *options], cwd=folder, stdout=subprocess.DEVNULL
        ) as server:
            try:
                wait_for(socket.exists, 10)
                yield f"unix://{socket}"
            finally:
                server.kill()


if __name__ == "__main__":
    print(f"Tests will start {find_server(TOOLS)}")
