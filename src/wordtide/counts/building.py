"""A corpus straight from documents, with no window and no Redis."""

from collections.abc import Iterable

from wordtide.counts.batch import count_texts, gather_texts, in_batches
from wordtide.counts.corpus import Corpus
from wordtide.counts.window import Window
from wordtide.documents import Document
from wordtide.text.base import BaseDictionary


def build_corpus(documents: Iterable[Document], base: BaseDictionary, now: float) -> Corpus:
    window = Window(base)
    for number, batch in enumerate(in_batches(documents)):
        window.add(number, count_texts(gather_texts(batch, now), base))
    return window.corpus()
