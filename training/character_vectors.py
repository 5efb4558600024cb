"""Takes small vectors for Han characters from the input embeddings of BERT.

    pip install huggingface_hub safetensors && python -m training.character_vectors

The model is google-bert/bert-base-chinese (Apache-2.0). It dates from 2018, so it knows no later
coinage. The vectors depend on nothing else that is trained, and `python -m training` keeps them.
"""

from pathlib import Path

import numpy as np

from wordtide.discovery.background import background
from wordtide.discovery.novelty.reference import STEPS_PER_DEVIATION, VECTORS_FILE
from wordtide.text.folding import fold, to_codes
from wordtide.text.han import HAN_RUN

_MODEL = "google-bert/bert-base-chinese"
_DIMENSIONS = 32


def build_character_vectors() -> None:
    """The first principal components, with common characters weighing more, at unit variance."""
    from huggingface_hub import hf_hub_download
    from safetensors import safe_open

    with safe_open(hf_hub_download(_MODEL, "model.safetensors"), "np") as weights:
        embeddings = weights.get_tensor("bert.embeddings.word_embeddings.weight")
    tokens = Path(hf_hub_download(_MODEL, "vocab.txt")).read_text("utf-8").split("\n")
    rows = {t: row for row, t in enumerate(tokens) if HAN_RUN.fullmatch(t) and fold(t) == t == t[0]}
    codes, vectors = to_codes("".join(rows)), embeddings[list(rows.values())]
    shares = np.sqrt(2 ** background().log_unigram(codes))
    shares /= shares.sum()
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors -= shares @ vectors
    variances, axes = np.linalg.eigh((vectors.T * shares) @ vectors)
    reduced = (vectors @ axes / np.sqrt(variances.clip(1e-9)))[:, : -_DIMENSIONS - 1 : -1]
    stored = (STEPS_PER_DEVIATION * reduced).round().clip(-127, 127).astype(np.int8)
    np.savez_compressed(VECTORS_FILE, codes=codes, vectors=stored)


if __name__ == "__main__":
    build_character_vectors()
