"""Inputs of any size, made from the streams."""

import gzip
import json
import random
import re
import time
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import zip_longest
from pathlib import Path

from wordtide.documents import Document

ARTICLE_STREAMS = ("cna_news", "cctv_news", "v2ex_forum", "lihkg_forum")
_CLAUSE_END = re.compile(r"[，。！？；\n]")
_SPAN_SECONDS = 28 * 86_400


class Inputs:
    def __init__(self, data: Path, scratch: Path) -> None:
        self._streams = data / "streams"
        self._scratch = scratch

    def documents(self, kind: str, characters: int) -> list[Document]:
        """Dated evenly over the last four weeks."""
        texts = list(self._texts(kind, characters))
        start, step = time.time() - _SPAN_SECONDS, _SPAN_SECONDS / len(texts)
        return [
            Document(text, source=kind, published=datetime.fromtimestamp(start + n * step, UTC))
            for n, text in enumerate(texts)
        ]

    def file(self, kind: str, characters: int) -> Path:
        """A document a line, which every tool reads."""
        path = self._scratch / f"{kind}-{characters}.txt"
        if not path.exists():
            with path.open("w", encoding="utf-8") as file:
                file.writelines(" ".join(t.split()) + "\n" for t in self._texts(kind, characters))
        return path

    def month(self) -> list[dict]:
        """October of `cna_news`, its dates shifted to end now."""
        with gzip.open(self._streams / "cna_news.jsonl.gz") as file:
            records = [r for r in map(json.loads, file) if r["published"] < "2023-10-31"]
        shift = datetime.now(UTC) - datetime.fromisoformat(records[-1]["published"])
        return [r | {"published": datetime.fromisoformat(r["published"]) + shift} for r in records]

    def _texts(self, kind: str, characters: int) -> Iterator[str]:
        kinds = {"articles": self._articles, "headlines": self._headlines, "mixed": self._mixed}
        for text in kinds[kind]():
            yield text
            if (characters := characters - len(text)) <= 0:
                return

    def _stream(self, name: str) -> Iterator[str]:
        with gzip.open(self._streams / f"{name}.jsonl.gz") as file:
            for record in map(json.loads, file):
                yield f"{record['title']}\n{record['text']}".strip()

    def _articles(self) -> Iterator[str]:
        """One from each stream in turn."""
        turns = zip_longest(*map(self._stream, ARTICLE_STREAMS))
        return (text for turn in turns for text in turn if text)

    def _headlines(self) -> Iterator[str]:
        """Weibo's 3M characters, and beyond them the articles' clauses, which are as short."""
        yield from self._stream("weibo_titles")
        yield from _clauses(self._articles())

    def _mixed(self) -> Iterator[str]:
        """Clauses recombined at random and without end, so that no sentence repeats."""
        clauses, chance = list(self._headlines()), random.Random(0)
        while True:
            yield "".join("，".join(chance.choices(clauses, k=4)) + "。" for _ in range(10))


def _clauses(texts: Iterable[str]) -> Iterator[str]:
    return (part for text in texts for part in map(str.strip, _CLAUSE_END.split(text)) if part)
