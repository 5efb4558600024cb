"""What published words do to jieba, and what keeping a large dictionary costs.

python -m benchmarks.dictionary [--data ../shared] [--score 0.5 0.7 ...] [gold whole serving]
"""

import argparse
import io
import json
import random
import subprocess
import sys
import tempfile
import time
from datetime import UTC
from pathlib import Path
from statistics import mean, median

import numpy as np

from tests.support.processes import PROGRAM, Daemon, environment
from wordtide.corpus import find, newest_examples
from wordtide.corpus.building import build_corpus
from wordtide.discovery.ranking import rank
from wordtide.lexicon.export.formats import in_order, render
from wordtide.lexicon.publish.policy import Policy
from wordtide.lexicon.publish.publisher import Publisher
from wordtide.lexicon.records import Lexicon
from wordtide.lexicon.segmenter import copy_tokenizer
from wordtide.settings import PUBLISH_SCORE
from wordtide.sources.files.reader import read_documents
from wordtide.text.base import BaseDictionary

EXAMPLES = 5
WORDS = 100_000
WANTED_PRECISION = 0.9


def output_of(*command, **options):
    return subprocess.run(
        list(map(str, command)), capture_output=True, check=True, **options
    ).stdout


def gold(arguments, scratch):
    """jieba's F1 on people's segmentation, before and after `discover --format jieba`."""
    scorer, raw, words = (
        arguments.data / "tools/score.py",
        scratch / "raw.txt",
        scratch / "dict.txt",
    )
    by_score = {}
    for score in arguments.score:
        gains, precisions = [], []
        for corpus in sorted((arguments.data / "data/gold").glob("*.gz")):
            raw.write_bytes(output_of(sys.executable, scorer, corpus, "--raw"))
            command = *PROGRAM, "discover", raw, "--format", "jieba"
            words.write_bytes(output_of(*command, env=environment(publish_score=score)))
            figures = json.loads(output_of(sys.executable, scorer, corpus, words, "--segment"))
            gains.append(100 * (figures["jieba_f1_after"] - figures["jieba_f1_before"]))
            precisions.append(figures["proposed_precision"])
            lines = words.read_bytes().count(b"\n")
            name = corpus.name.partition(".")[0]
            print(f"{name:22} {lines:5} words  F1 {gains[-1]:+.2f}  precision {precisions[-1]:.2f}")
        print(f"publish_score {score}: F1 {mean(gains):+.2f}, precision {mean(precisions):.3f}\n")
        by_score[score] = np.array([gains, precisions])
    if len(by_score) > 1:
        gain, precision = np.mean([_held_out(by_score, fold) for fold in range(len(gains))], axis=0)
        print(f"in folds: F1 {gain:+.2f}, precision {precision:.3f}")


def _held_out(by_score, fold):
    """One corpus's figures at the lowest score that is precise enough on the other corpora."""
    precise = (s for s, f in by_score.items() if np.delete(f[1], fold).mean() >= WANTED_PRECISION)
    return by_score[min(precise, default=max(by_score))][:, fold]


def whole(arguments, _):
    """With the finished export loaded, is each word one token in its newest examples?"""
    base = BaseDictionary()
    for stream in sorted((arguments.data / "data/streams").glob("*.gz")):
        corpus = build_corpus(read_documents([str(stream)], zone=UTC), base, time.time())
        ranking, started = rank(corpus), time.process_time()
        policy = Policy(score=arguments.score[0], needs_time=False)
        plan = Publisher(policy).plan(Lexicon(), corpus, ranking.words, ranking.glue)
        seconds, entries = time.process_time() - started, in_order(plan.entries.values())
        tokenizer = copy_tokenizer()
        tokenizer.load_userdict(io.StringIO(render(entries, "jieba").body.decode()))
        shares = list(_whole_shares(corpus, [entry.key for entry in entries], tokenizer))
        held = len(plan.annotations.failed_checks) if plan.annotations else 0
        print(
            f"{stream.name.partition('.')[0]:14} {len(entries):6} published, "
            f"{held:4} held for harm, {seconds:.1f} s "
            f"CPU; whole in most examples {mean(share > 0.5 for share in shares):.1%}, "
            f"in all {mean(share == 1 for share in shares):.1%}; examples {mean(shares):.1%}"
        )


def _whole_shares(corpus, keys, tokenizer):
    for some in filter(None, newest_examples(find(corpus, keys), EXAMPLES)):
        yield mean(
            (e.match, len(e.before)) in (token[:2] for token in tokenizer.tokenize(e.text))
            for e in some
        )


def serving(_, scratch):
    """Wall time over loopback HTTP, client included."""
    chance = random.Random(0)
    characters = list(map(chr, range(0x4E00, 0x6000)))
    words = ["".join(chance.choices(characters, k=4)) for _ in range(WORDS + 100)]
    with Daemon(scratch, score_interval="1h") as daemon:
        http = daemon.http

        def report(label, request, times=20, before=lambda: None):
            seconds = []
            for _ in range(times):
                before()
                started = time.perf_counter()
                assert not request().is_error
                seconds.append(time.perf_counter() - started)
            print(f"{label:48} {median(seconds) * 1000:8.1f} ms")

        def accept_one():
            return http.put(f"/api/words/{words.pop()}/decision", json={"decision": "accept"})

        decision = {"words": words[:WORDS], "decision": "accept"}
        report(f"accept {WORDS:,} words", lambda: http.post("/api/decisions", json=decision), 1)
        report("accept one more", accept_one)
        report("list a page", lambda: http.get("/api/dictionary"))
        for path in ("/dictionary/ik", "/dictionary/jieba", "/dictionary/json"):
            report(f"{path}, first after a change", lambda p=path: http.get(p), 5, accept_one)
            report(path, lambda p=path: http.get(p))
            current = {"If-None-Match": http.get(path).headers["etag"]}
            report(f"{path}, 304", lambda p=path, h=current: http.head(p, headers=h), 200)


def main():
    parts = {part.__name__: part for part in (gold, whole, serving)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--data", type=Path, default=Path("../shared"))
    parser.add_argument("--score", type=float, nargs="+", default=[PUBLISH_SCORE])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.parts:
            parts[name](arguments, Path(scratch))


if __name__ == "__main__":
    main()
