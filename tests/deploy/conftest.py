import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.support.redis_server import TOOLS

ROOT = Path(__file__).parents[2]
SECRETS = {"REDIS_PASSWORD": "r3d1s", "WORDTIDE_TOKEN": "t0k3n", "GRAFANA_PASSWORD": "gr4f4n4"}


@pytest.fixture(scope="session")
def program():
    return lambda name: shutil.which(name) or pytest.skip(f"{name} is not installed")


@pytest.fixture(scope="session")
def compose_config():
    """Run `docker compose config`, which needs no engine, with every secret but one."""
    path = f"{os.environ['PATH']}{os.pathsep}{TOOLS / 'compose' / 'bin'}"
    docker, alone = shutil.which("docker"), shutil.which("docker-compose", path=path)
    if docker and not subprocess.run([docker, "compose"], capture_output=True).returncode:
        command = [docker, "compose"]
    else:
        command = [alone or pytest.skip("Docker Compose is not installed")]

    def run(without=""):
        variables = {name: os.environ.get(name, "") for name in ("PATH", "HOME")} | SECRETS
        variables.pop(without, None)
        arguments = [*command, "--env-file", os.devnull, "config"]
        return subprocess.run(arguments, cwd=ROOT, env=variables, capture_output=True, text=True)

    return run


@pytest.fixture(scope="session")
def services(compose_config):
    result = compose_config()
    assert result.returncode == 0, result.stderr
    return yaml.safe_load(result.stdout)["services"]
