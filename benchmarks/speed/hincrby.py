"""The usual way to count into Redis, as an RQ job: jieba, then one HINCRBY per distinct count."""

from collections import Counter
from itertools import pairwise

import jieba
from rq import get_current_job


def count(texts: list[str]) -> None:
    unigrams, bigrams = Counter(), Counter()
    for text in texts:
        words = jieba.lcut(text, HMM=False)
        unigrams.update(words)
        bigrams.update(pairwise(words))
    pipeline = get_current_job().connection.pipeline(transaction=False)
    for word, amount in unigrams.items():
        pipeline.hincrby("unigrams", word, amount)
    for (left, right), amount in bigrams.items():
        pipeline.hincrby("bigrams", f"{left} {right}", amount)
        pipeline.hincrby(f"right:{left}", right, amount)
        pipeline.hincrby(f"left:{right}", left, amount)
    pipeline.incr("done").execute()
