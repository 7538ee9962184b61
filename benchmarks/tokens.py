"""The token estimate against gpt-oss's vocabulary: python -m benchmarks.tokens QA_FOLDER.

It needs the package bpe-openai. QA_FOLDER holds the question sets. The estimate's weights were fitted on the
even-numbered pieces of each kind of text, so the odd-numbered ones are reported.
"""

import random
import statistics
import sys
from pathlib import Path

from docchat.utils.tokens import estimate

PIECE = 3_000
MOST_PIECES = 200


def text_in(folder, pattern="*"):
    """Join a folder's files."""
    return "\n".join(path.read_text("utf-8", "replace") for path in sorted(folder.glob(pattern)))


def ledger():
    """Make a CSV of dates, codes and amounts."""
    pick = random.Random(0).randint
    return "\n".join(
        f"2025-{pick(1, 12):02}-{pick(1, 28):02},INV-{pick(1, 99_999)},{pick(1, 50)},{pick(1, 900_000) / 100}"
        for _ in range(8_000)
    )


def samples(sets):
    """Give pieces of each kind of text."""
    filings = text_in(sets / "figures" / "docs")
    texts = {
        "English prose": text_in(sets / "searches" / "docs"),
        "German prose": text_in(sets / "xquad-de" / "docs"),
        "Chinese prose": text_in(sets / "xquad-zh" / "docs"),
        "Notes to accounts": filings,
        "Their table rows": "\n".join(line for line in filings.splitlines() if "|" in line),
        "A CSV of numbers": ledger(),
        "Python's own code": text_in(Path(random.__file__).parent, "[a-f]*.py"),
    }
    return {
        kind: [text[at : at + PIECE] for at in range(0, len(text) - PIECE, PIECE)][:MOST_PIECES]
        for kind, text in texts.items()
    }


def main():
    """Print, for each kind, the true count divided by the estimate."""
    import bpe_openai

    tokenizer = bpe_openai.get_encoding("o200k_base")
    for kind, pieces in samples(Path(sys.argv[1])).items():
        ratios = [len(tokenizer.encode(piece)) / estimate(piece) for piece in pieces[1::2]]
        print(f"{kind:20} {len(ratios):3} pieces  median {statistics.median(ratios):.2f}  worst {max(ratios):.2f}")


if __name__ == "__main__":
    main()
