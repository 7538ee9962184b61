"""How many of the strings known to be in a set of documents come out of /cat, on the right page.

Run as `python -m benchmarks.formats DATA`, where DATA holds formats.json and formats/.
"""

import json
import os
import sys
import tempfile
import unicodedata
from pathlib import Path

from docchat.documents.markup import visible_text
from docchat.tools.cat import cat


def plain(text):
    """Reduce text to the form in which strings are compared."""
    return " ".join(unicodedata.normalize("NFKC", text).replace("|", " ").replace("*", "").split())


def checks(case):
    """Yield what is expected of one file, and whether it holds."""
    name = case["file"]
    result = cat(name)
    if cause := case.get("refusal", "").replace("_", " "):
        yield "refusals", cause, cause in (result.error or "")
    text = plain(visible_text(str(result)) if name.endswith(".html") else str(result))
    for wanted in case["must_contain"]:
        spellings = [wanted, *case.get("also_accept", {}).get(wanted, [])]
        yield "strings", wanted, any(plain(spelling) in text for spelling in spellings)
    if page := case.get("page"):
        yield "pages", f"p.{page}", plain(case["must_contain"][0]) in plain(str(cat(name, f"p.{page}")))


def main(data):
    """Check every file without OCR, from an empty cache."""
    cases = json.loads((data / "formats.json").read_text("utf-8"))
    outcomes = {}
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(XDG_CACHE_HOME=cache, DOCCHAT_OCR="0")
        os.chdir(data / "formats")
        for case in cases:
            for kind, wanted, holds in checks(case):
                outcomes.setdefault(kind, []).append(holds)
                if not holds:
                    print(f"missed in {case['file']}: {wanted}")
    for kind, held in outcomes.items():
        print(f"{kind}: {sum(held)} of {len(held)} right")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
