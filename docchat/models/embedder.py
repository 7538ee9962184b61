"""The small English model that turns text into vectors, and its one download."""

import hashlib
import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from docchat.errors import DocchatError
from docchat.utils.dirs import home, make_private
from docchat.utils.extras import turn_off_telemetry
from docchat.utils.job import Job

NAME = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
CHECKSUMS = {
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}
DIMENSIONS = 384
MOST_TOKENS = 256
DOWNLOADING = f"Downloading {NAME} (24 MB, once) for search by meaning. Your files stay on this machine."


def is_wanted() -> bool:
    """Tell whether the semantic extra is installed and not turned off.

    >>> os.environ["DOCCHAT_SEMANTIC"], is_wanted()
    ('0', False)
    """
    return os.environ.get("DOCCHAT_SEMANTIC") != "0" and all(
        find_spec(module) for module in ("onnxruntime", "tokenizers", "numpy")
    )


def stored(name: str) -> Path:
    """Name the place of one of the model's files.

    >>> stored("tokenizer.json").parts[-3:]
    ('models', 'all-MiniLM-L6-v2', 'tokenizer.json')
    """
    return home("cache") / "models" / Path(NAME).name / Path(name).name


def is_downloaded() -> bool:
    """Tell whether the model is on this machine.

    >>> is_downloaded()
    False
    """
    return all(stored(name).exists() for name in CHECKSUMS)


def download(job: Job) -> None:
    """Fetch the model's files from Hugging Face, or from the mirror in HF_ENDPOINT, and check them.

    >>> from tests.searching import hub
    >>> with hub(b"not a model"):
    ...     download(Job())
    Traceback (most recent call last):
    docchat.errors.DocchatError: The search model could not be downloaded (wrong checksum), so search uses...
    """
    import httpx

    address = f"{os.environ.get('HF_ENDPOINT', 'https://huggingface.co').rstrip('/')}/{NAME}/resolve/{REVISION}"
    try:
        for name, checksum in CHECKSUMS.items():
            data = bytearray()
            with httpx.stream("GET", f"{address}/{name}", follow_redirects=True, timeout=20) as reply:
                for chunk in reply.raise_for_status().iter_bytes(1 << 20):
                    data += chunk
                    job.progress("downloading the search model", len(data) >> 20, 22)
            if hashlib.sha256(data).hexdigest() != checksum:
                raise ValueError("wrong checksum")
            draft = make_private(stored(name).parent) / f"draft-{os.getpid()}"
            draft.write_bytes(data)
            draft.replace(stored(name))
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError) as error:
        cause = error if isinstance(error, ValueError) else type(error).__name__
        raise DocchatError(
            f"The search model could not be downloaded ({cause}), so search uses keywords alone."
        ) from error


class Model:
    """The loaded model. Texts that mean much the same get vectors whose product is near 1.

    >>> from tests.searching import use_model
    >>> use_model(); model = Model()
    >>> car, auto, soup = map(model.embed, ["a car", "an automobile", "tomato soup"])
    >>> print(car @ auto > 0.7, car @ soup > 0.3)
    True False
    """

    def __init__(self, threads: int = 1) -> None:
        """Load the downloaded files; damaged ones are deleted, so that they are fetched again."""
        turn_off_telemetry()
        import onnxruntime
        import tokenizers

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, 4
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        vocabulary, weights = map(stored, CHECKSUMS)
        try:
            tokenizer = tokenizers.Tokenizer.from_file(str(vocabulary))
            self._session = onnxruntime.InferenceSession(str(weights), options, ["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no narrower base.
            weights.unlink(missing_ok=True)
            raise DocchatError("The search model was damaged, and will be downloaded again.") from error
        tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(MOST_TOKENS)
        self._tokenizer = tokenizer.compile()

    def embed(self, text: str) -> Any:
        """Give a text's vector, of length 1."""
        import numpy

        ids = numpy.array([self._tokenizer.encode(text).ids], numpy.int64)
        inputs = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": ids * 0}
        vector = self._session.run(None, inputs)[0][0].mean(axis=0)
        return vector / numpy.linalg.norm(vector)
