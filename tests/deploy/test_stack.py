"""The compose file's own commands as processes on loopback, scraped by a real Prometheus."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
import yaml

from tests.faults.rig import feed_site, surge_until_yesterday
from tests.support.corpora import records
from tests.support.processes import environment, free_port, wait_for

DEPLOY = Path(__file__).parents[2] / "deploy"
CHATTER = (
    "我真的{}了",
    "今天又是{}的一天",
    "谁懂啊，{}太快乐了",
    "你也{}吗",
    "什么是{}",
    "年轻人为什么爱{}",
    "周末在家{}",
    "别{}了好不好",
)


def with_a_coinage(documents):
    last = max(documents, key=lambda document: document.published)
    return documents + [
        replace(last, text=frame.format("糊弄式养生"), published=last.published - timedelta(n % 4))
        for n, frame in enumerate(CHATTER)
    ]


@pytest.fixture(scope="module")
def stack(services, program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stack")
    redis_port, port, prometheus_port = free_port(), free_port(), free_port()
    here = {
        "redis:6379": f"127.0.0.1:{redis_port}",
        "service:8750": f"127.0.0.1:{port}",
        "8750": str(port),
        "0.0.0.0": "127.0.0.1",
        "/etc/wordtide": str(DEPLOY),
        "/var/lib/wordtide": str(folder / "data"),
        "/etc/prometheus": str(folder / "prometheus"),
        "=/prometheus": f"={folder / 'series'}",
        "15s": "1s",
    }

    def local(text):
        return re.sub("|".join(map(re.escape, here)), lambda found: here[found[0]], text)

    def options(name):
        variables = {k: local(v) for k, v in services[name].get("environment", {}).items()}
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        return {"cwd": folder, "env": environment() | variables | {"PATH": path}}

    def start(name, entrypoint=(), extra=()):
        command = [*entrypoint, *map(local, services[name]["command"]), *extra]
        process = processes.enter_context(subprocess.Popen(command, **options(name)))
        processes.callback(process.terminate)

    def is_healthy(name):
        command = list(map(local, services[name]["healthcheck"]["test"][1:]))
        if name == "redis":
            command[1:1] = ["-p", str(redis_port)]
        return not subprocess.run(command, capture_output=True, **options(name)).returncode

    prometheus, _ = program("prometheus"), program("redis-server")
    shutil.copytree(DEPLOY / "prometheus", folder / "prometheus")
    configuration = folder / "prometheus" / "prometheus.yml"
    configuration.write_text(local(configuration.read_text()))
    with ExitStack() as processes:
        site = processes.enter_context(feed_site())
        start("redis", extra=["--bind", "127.0.0.1", "--port", str(redis_port)])
        wait_for(lambda: is_healthy("redis"))
        for name in ("service", "worker", "worker", "scheduler"):
            start(name, ["wordtide"])
        start("prometheus", [prometheus], [f"--web.listen-address=127.0.0.1:{prometheus_port}"])
        http = processes.enter_context(
            httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=30, trust_env=False)
        )
        wait_for(lambda: http.get("/readyz").is_success)
        http.headers["Authorization"] = "Bearer " + options("service")["env"]["WORDTIDE_TOKEN"]

        def query(expression):
            address = f"http://127.0.0.1:{prometheus_port}/api/v1/query"
            answer = http.get(address, params={"query": expression})
            found = answer.json()["data"]["result"] if answer.is_success else []
            return [series["metric"] for series in found if series["value"][1] != "NaN"]

        # Scraped once before the work, so that the counters are seen to rise.
        wait_for(lambda: query("wordtide_documents_total"))
        http.post(
            "/api/documents", json=records(with_a_coinage(surge_until_yesterday()))
        ).raise_for_status()
        http.post("/api/feeds", json={"url": f"{site.url}/north"}).raise_for_status()
        yield SimpleNamespace(http=http, query=query, is_healthy=is_healthy, data=folder / "data")


@pytest.mark.parametrize("name", ["service", "worker"])
def test_health_checks_pass(stack, name):
    wait_for(lambda: stack.is_healthy(name))


def test_every_query_of_the_dashboard_returns_data(stack):
    dashboard = json.loads((DEPLOY / "grafana" / "dashboards" / "wordtide.json").read_text())
    sources = (DEPLOY / "grafana" / "provisioning" / "datasources" / "prometheus.yml").read_text()
    (source,) = yaml.safe_load(sources)["datasources"]
    for panel in dashboard["panels"]:
        assert panel["datasource"]["uid"] == source["uid"]
        for target in panel["targets"]:
            print(expression := target["expr"].replace("$__rate_interval", "1m"))
            found = wait_for(lambda query=expression: stack.query(query), 90)
            assert set(re.findall(r"{{(\w+)}}", target.get("legendFormat", ""))) <= set(found[0])
    assert {"內卷", "淄博"} <= {s["word"] for s in stack.query("wordtide_emerging_documents")}


def test_the_rules_read_only_metrics_that_exist(stack):
    rules = (DEPLOY / "prometheus" / "alerts.yml").read_text()
    # The disk is that of a private Redis, which this stack has not.
    for name in set(re.findall(r"wordtide_\w+", rules)) - {"wordtide_disk_free_bytes"}:
        wait_for(lambda query=name: stack.query(query))
    assert stack.query("wordtide_redis_saving == 1")


def test_the_volume_gets_backups_and_the_servers_dictionary(stack):
    for pattern in ("*.jsonl.gz", "text/*", "published.zst", "seen.json"):
        wait_for(lambda name=pattern: list(stack.data.glob(f"backups/*/{name}")))


def test_the_main_metrics_are_well_formed_and_hold_no_word(stack, program):
    text = stack.http.get("/metrics").text
    assert "word=" not in text
    for exposition in (text, stack.http.get("/metrics/emerging").text):
        subprocess.run(
            [program("promtool"), "check", "metrics"], input=exposition.encode(), check=True
        )
