"""How often search finds a set's evidence: python -m benchmarks.retrieval SET... [--vectors].

A set is a folder with docs/ and questions.jsonl. Each question lists its `evidence`: a path, and perhaps a
page, or a line and a column counted from 0. The baseline is plain FTS5 over the same passages.
"""

import argparse
import json
import os
import re
import sqlite3
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

from docchat.documents import Document
from docchat.folder import Folder
from docchat.search.passages import passages
from docchat.utils.job import Job
from docchat.workspace import select


def questions_of(folder):
    """Load a set's questions."""
    return [json.loads(line) for line in Path(folder, "questions.jsonl").read_text("utf-8").splitlines()]


@contextmanager
def indexed(docs, vectors=False, cache=None):
    """Open a folder with its index built, in a scratch cache unless one is named."""
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(XDG_CACHE_HOME=os.path.abspath(cache or scratch), DOCCHAT_SEMANTIC=str(int(vectors)))
        with closing(Folder(docs)) as folder:
            folder.index.update(Job(), vectors)
            yield folder


def covers(library, hit, evidence):
    """Tell whether a passage holds the evidence's character, or else its page, or else is in its file."""
    if hit.path != evidence["path"] or evidence.get("page", hit.page) != hit.page:
        return False
    if "line" not in evidence:
        return True
    if not hit.line <= evidence["line"] <= hit.end_line:
        return False
    _, whole = next(library.open(hit.path).lines(hit.page, evidence["line"]))
    part = hit.text.split("\n")[evidence["line"] - hit.line]
    return "col" not in evidence or 0 <= evidence["col"] - whole.find(part) < len(part)


def plain_search(library):
    """Make the baseline: FTS5's Porter stemmer and BM25, with every word of the question."""
    hits = [
        passage.as_hit(entry.path)
        for entry, read in library.read_all(select(library.workspace).files)
        if isinstance(read, Document)
        for passage in passages(read)
    ]
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE plain USING fts5(name, body, tokenize='porter unicode61')")
    database.executemany("INSERT INTO plain VALUES (?, ?)", [(hit.path, hit.text) for hit in hits])
    return lambda question: [
        hits[row - 1]
        for (row,) in database.execute(
            "SELECT rowid FROM plain(?) ORDER BY rank LIMIT 10",
            [" OR ".join(f'"{word}"' for word in re.findall(r"\w+", question))],
        )
    ]


def measure(library, search, questions):
    """Word a search's hit@5 and MRR@10."""
    ranks = [
        next(
            (
                rank
                for rank, hit in enumerate(search(each["question"]), 1)
                if any(covers(library, hit, evidence) for evidence in each["evidence"])
            ),
            0,
        )
        for each in questions
    ]
    return (
        f"hit@5 {sum(0 < rank <= 5 for rank in ranks) / len(ranks):.3f}, "
        f"MRR@10 {sum(1 / rank for rank in ranks if rank) / len(ranks):.3f}"
    )


def arguments(description):
    """Read the options that the quality benchmarks share."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--vectors", action="store_true", help="use the semantic extra")
    parser.add_argument("--cache", help="keep the index and the model here between runs")
    parser.add_argument("--questions", type=Path, help="word each question as this set, a translation, does")
    return parser.parse_args()


def main():
    """Print each set's figures beside the baseline's."""
    options = arguments(__doc__)
    for each in options.sets:
        with indexed(each / "docs", options.vectors, options.cache) as folder:
            library, questions = folder.library, questions_of(each)
            if options.questions:
                questions = [
                    own | {"question": other["question"]}
                    for own, other in zip(questions, questions_of(options.questions), strict=True)
                ]
            ours = measure(library, lambda question: folder.index.search(question).hits, questions)
            print(
                f"{each.name}, {'with vectors' if options.vectors else 'keywords'}: {ours} "
                f"(plain FTS5: {measure(library, plain_search(library), questions)})",
                flush=True,
            )


if __name__ == "__main__":
    main()
