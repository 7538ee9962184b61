"""Runs small awkward inputs through `chat --json`, and checks what each result must and must not hold.

Run as `python -m benchmarks.cases DATA [WORD]`, where DATA holds cases.json and cases/. WORD picks cases by kind.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path


def collapsed(text):
    """Make each run of spaces one."""
    return re.sub(" +", " ", text)


def faults(case, folder, environment):
    """Run one case in quote mode, and list what is wrong with its result."""
    if (folder / case["file"]).is_dir():
        folder = folder / case["file"]
    command = [sys.executable, "-m", "docchat", "-C", str(folder), "--provider", "quote", "--json", case["command"]]
    result = json.loads(subprocess.run(command, env=environment, capture_output=True, stdin=subprocess.DEVNULL).stdout)
    notices = "\n".join([result["error"] or "", *result["notices"]])
    if case.get("or_notice") and case["file"] in notices:
        return []
    said = collapsed(f"{result['text']}\n{notices}")
    missing = [f"lacks {text!r}" for text in case.get("must_contain", ()) if collapsed(text) not in said]
    return missing + [f"has {text!r}" for text in case.get("must_not_contain", ()) if collapsed(text) in said]


def main(data, word=""):
    """Check the cases from an empty cache, and exit with 1 if any is wrong."""
    cases = [case for case in json.loads((data / "cases.json").read_text("utf-8")) if word in case["kind"]]
    right = 0
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {f"XDG_{kind}_HOME": f"{home}/{kind}" for kind in ("CACHE", "DATA", "CONFIG")}
        for case in cases:
            if found := faults(case, data / "cases", environment):
                print(f"wrong: {case['kind']} ({case['file']}) {', '.join(found)}")
            else:
                right += 1
    print(f"cases: {right} of {len(cases)} right")
    sys.exit(right < len(cases))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), *sys.argv[2:])
