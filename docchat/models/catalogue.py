"""The local models: where each comes from, what its files must be, and where it is kept."""

import os
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from docchat.utils.dirs import home

TOKENIZER = "tokenizer.json"
WEIGHTS = "model.safetensors"
GRAPH = "model_quantized.onnx"
# A larger download waits for the user's word.
MOST_MEGABYTES_UNASKED = 250
EXTRA_MODULES = ("numpy", "onnx", "onnxruntime", "safetensors", "tokenizers")


class LocalModel(NamedTuple):
    """One model on Hugging Face, pinned to a revision and to the SHA-256 of each file.

    `epsilon` and `first_position` are facts of its architecture that the weights' file does not hold.

    >>> print(READER)
    deepset/tinyroberta-squad2 (327 MB, to read out answers)
    >>> READER.folder.parts[-2:], READER.is_here, READER.is_large
    (('models', 'tinyroberta-squad2'), False, True)
    """

    name: str
    revision: str
    checksums: Mapping[str, str]
    megabytes: int
    purpose: str
    epsilon: float = 1e-12
    first_position: int = 0

    def __str__(self) -> str:
        """Name the model with its size and use."""
        return f"{self.name} ({self.megabytes} MB, {self.purpose})"

    @property
    def folder(self) -> Path:
        """Where its tokenizer and graph are kept."""
        return home("cache") / "models" / Path(self.name).name

    @property
    def is_here(self) -> bool:
        """Whether it is on this machine, ready to run."""
        return (self.folder / GRAPH).exists() and (self.folder / TOKENIZER).exists()

    @property
    def is_large(self) -> bool:
        """Whether the user is asked before it is downloaded."""
        return self.megabytes > MOST_MEGABYTES_UNASKED


ENGLISH_EMBEDDER = LocalModel(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    {
        TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        f"onnx/{GRAPH}": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    },
    24,
    "to search by meaning",
)
MULTILINGUAL_EMBEDDER = LocalModel(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    {
        TOKENIZER: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
        WEIGHTS: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    },
    480,
    "to search across languages",
)
RERANKER = LocalModel(
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    {
        TOKENIZER: "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
        WEIGHTS: "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
    },
    92,
    "to rank passages",
)
READER = LocalModel(
    "deepset/tinyroberta-squad2",
    "12b287c9df677e28b07f0a023850dba68c997dbf",
    {
        TOKENIZER: "33465117406b9007673e8ba283f7f1383d9b5094df947481af60eec94ed7d7bd",
        WEIGHTS: "39955cbf5f636762a2ef642b718c8c6e172d153c94a13de40b37efd00822cd80",
    },
    327,
    "to read out answers",
    epsilon=1e-5,
    first_position=2,
)
# The values of the search_model setting.
EMBEDDERS = {"english": ENGLISH_EMBEDDER, "multilingual": MULTILINGUAL_EMBEDDER}


def are_wanted() -> bool:
    """Tell whether the semantic extra is installed and not turned off.

    >>> os.environ["DOCCHAT_SEMANTIC"], are_wanted()
    ('0', False)
    """
    return os.environ.get("DOCCHAT_SEMANTIC") != "0" and all(map(find_spec, EXTRA_MODULES))


def missing(search_model: str) -> list[LocalModel]:
    """List the models that the settings need and this machine lacks.

    >>> [model.megabytes for model in missing("english")]
    [24, 92, 327]
    """
    return [model for model in (EMBEDDERS[search_model], RERANKER, READER) if not model.is_here]
