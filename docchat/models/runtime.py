"""The loaded models. They are heavy, so only child processes import this module."""

import re
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy

from docchat.errors import DocchatError
from docchat.models.catalogue import GRAPH, TOKENIZER, LocalModel
from docchat.utils.extras import turn_off_telemetry

LONGEST_QUESTION = 400
LONGEST_SPAN_TOKENS = 30
MOST_SPANS = 6
FATAL_ERRORS_ONLY = 4
_WORD = re.compile(r"\w")


@cache
def _tokenizer(folder: Path, most_tokens: int) -> Any:
    """Load a model's tokenizer once, since that can take as long as loading the model."""
    import tokenizers

    tokenizer = tokenizers.Tokenizer.from_file(str(folder / TOKENIZER))
    tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(most_tokens)
    return tokenizer.compile()


class Encoder:
    """One model with its tokenizer. It runs one text at a time, so that no score depends on its neighbours.

    Several threads may use it at once, each on a core of its own.

    >>> from docchat.models.catalogue import RERANKER
    >>> Encoder(RERANKER)
    Traceback (most recent call last):
    docchat.errors.DocchatError: cross-encoder/ms-marco-MiniLM-L6-v2 was damaged, and will be downloaded again.
    """

    most_tokens = 384

    def __init__(self, model: LocalModel) -> None:
        """Load the model's files; damaged ones are deleted, so that they are fetched again."""
        turn_off_telemetry()
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = FATAL_ERRORS_ONLY
        # The arena would keep the most memory that any text ever needed.
        options.enable_cpu_mem_arena = False
        try:
            self._tokenizer = _tokenizer(model.folder, self.most_tokens)
            self._session = onnxruntime.InferenceSession(str(model.folder / GRAPH), options, ["CPUExecutionProvider"])
        except MemoryError:
            raise
        except Exception as error:  # The two libraries' errors share no narrower base.
            (model.folder / GRAPH).unlink(missing_ok=True)
            raise DocchatError(f"{model.name} was damaged, and will be downloaded again.") from error
        self._first_position = model.first_position
        self._inputs = [each.name for each in self._session.get_inputs()]

    def _encode(self, text: str | tuple[str, str]) -> Any:
        """Turn a text or a pair into tokens; a `[SEP]` in a document stays text."""
        return self._tokenizer.encode(text, encode_special_tokens=True)

    def _run(self, encoding: Any) -> Any:
        """Give the model's output for one encoded text."""
        ids = numpy.array([encoding.ids], numpy.int64)
        given = {
            "input_ids": ids,
            "attention_mask": numpy.ones_like(ids),
            "token_type_ids": numpy.array([encoding.type_ids], numpy.int64),
            "position_ids": numpy.arange(ids.size, dtype=numpy.int64)[None] + self._first_position,
        }
        return self._session.run(None, {name: given[name] for name in self._inputs})[0][0]


class Embedder(Encoder):
    """Turns text into vectors. Texts that mean much the same get vectors whose product is near 1.

    >>> from docchat.models.catalogue import ENGLISH_EMBEDDER
    >>> use_models(); embedder = Embedder(ENGLISH_EMBEDDER)
    >>> car, auto, soup = map(embedder.embed, ["a car", "an automobile", "tomato soup"])
    >>> print(car @ auto > 0.7, car @ soup > 0.3)
    True False
    """

    most_tokens = 256

    def embed(self, text: str) -> Any:
        """Give a text's vector, of length 1."""
        vector = self._run(self._encode(text)).mean(axis=0)
        return vector / numpy.linalg.norm(vector)


class Reranker(Encoder):
    """A cross-encoder: it reads a question and a passage together, and says how well they go together.

    >>> from docchat.models.catalogue import RERANKER
    >>> use_models(); reranker = Reranker(RERANKER)
    >>> [reranker.score("when is the rent due", text) > 0 for text in ("Rent is due on Mondays.", "We like tea.")]
    [True, False]
    """

    def score(self, question: str, text: str) -> float:
        """Score a text from about -11, for one that has nothing to do with the question, to about 11."""
        return float(self._run(self._encode((question[:LONGEST_QUESTION], text)))[0])


class Reader(Encoder):
    """An extractive reader: it marks the words of a passage that answer a question.

    >>> from docchat.models.catalogue import READER
    >>> use_models(); text = "The café opens at nine. Zoë owns it."
    >>> start, end, margin = Reader(READER).spans("Who owns the café?", text)[0]
    >>> text[start:end], margin > 0
    ('Zoë', True)
    """

    def spans(self, question: str, text: str) -> list[tuple[int, int, float]]:
        """Give the best spans that do not overlap: start, end, and by how much each beats "no answer"."""
        encoding = self._encode((question[:LONGEST_QUESTION], text))
        tokens = self._tokenizer.decode_tokens(encoding, skip_special_tokens=False)
        starts, ends = self._run(encoding).T
        no_answer = starts[0] + ends[0]
        # The tokens are: <s> question </s> </s> text </s>.
        first = tokens.index("</s>") + 2
        scores = starts[first:-1, None] + ends[None, first:-1] - no_answer
        # A row of the scores is a first token, and a column a last one.
        places = numpy.arange(len(scores))
        lengths = places[None, :] - places[:, None]
        scores[(lengths < 0) | (lengths >= LONGEST_SPAN_TOKENS)] = -numpy.inf
        # Each character of a token stands for one byte of the text.
        offsets, data = [0, *accumulate(map(len, tokens[first:-1]))], text.encode()
        found: list[tuple[int, int, float]] = []
        while len(found) < MOST_SPANS and numpy.isfinite(scores).any():
            left, right = numpy.unravel_index(scores.argmax(), scores.shape)
            start, end = (len(data[: offsets[at]].decode(errors="ignore")) for at in (left, right + 1))
            if _WORD.search(text, start, end):
                found.append((end - len(text[start:end].lstrip()), end, float(scores[left, right])))
            scores[: right + 1, left:] = -numpy.inf  # Every span that overlaps this one.
        return found


class Vocabulary:
    """A model's list of words, which has "common" ones in lower case and a "name" only with a capital.

    >>> from docchat.models.catalogue import READER
    >>> use_models(); [Vocabulary(READER).kind_of(word) for word in ("rent", "tesla", "rnet")]
    ['common', 'name', 'unknown']
    """

    def __init__(self, model: LocalModel) -> None:
        """Load the tokenizer alone."""
        self._tokenizer = _tokenizer(model.folder, Reader.most_tokens)

    def kind_of(self, word: str) -> str:
        """Look a word up. A token that starts with Ġ is a whole word after a space."""
        lower, title = (self._tokenizer.token_to_id(f"Ġ{form}") for form in (word, word.title()))
        if lower is not None:
            return "common"
        return "unknown" if title is None else "name"
