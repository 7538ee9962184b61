"""How many of /review's cells are right with no key, on eight public contracts.

    python -m benchmarks.review FOLDER [--split tuning]

The labels are model-labelled, and were written before any output was seen. A cell is right when its short answer has
every pattern of its label or, where the contract is silent, when it is "not found" or unsure.
"""

import argparse
import re

from docchat import Chat
from docchat.events import TurnEnded
from docchat.utils.threads import wait_for

# The contracts go by the number that starts each file's name. One that a question leaves out is silent on it.
LABELS = {
    "tuning": {
        "Which law governs the agreement?": {
            "1005406": ["California"],
            "1013218": ["Wisconsin"],
            "1123316": ["Delaware"],
            "1445186": ["Delaware"],
            "745274": ["India"],
            "906448": ["New York"],
        },
        "Who are the parties?": {
            "1005406": ["Gallop", "Ultradata"],
            "1011901": ["Jabber", "France Telecom"],
            "1013218": ["Third Party Investors", "Alterra"],
            "1045309": ["Grace"],
            "1123316": ["Vermont Pure", "Baker"],
            "1445186": ["China Green", "Wang"],
            "745274": ["Cadmus", "KnowledgeWorks Global"],
            "906448": ["Vu1", "Hamlin"],
        },
        "How long is the term?": {
            "1013218": ["Maturity Date"],
            "1045309": ["three years"],
            "1123316": ["December 31, 2009"],
            "1445186": ["December 31, 2011"],
            "745274": [r"three \(3\)"],
            "906448": [r"one \(1\) year"],
        },
    },
    "held-out": {
        "What is the date of the agreement?": {
            "1005406": ["April 30, 1997"],
            "1011901": ["October 17, 2002"],
            "1013218": ["September 30, 1999"],
            "1045309": ["October 26, 1998"],
            "1123316": ["January 1, 2007"],
            "1445186": ["7th day of June|June 7, 2010"],
            "745274": ["29th day of March"],
            "906448": ["July 28, 2011"],
        },
        "What is the annual base salary?": {
            "1045309": ["725,000"],
            "1123316": ["320,000"],
            "1445186": ["20,000|Twenty Thousand"],
            "906448": ["210,000"],
        },
        "Where are disputes heard?": {
            "1005406": ["Alameda|Superior Court|Northern District"],
            "1123316": ["Hartford"],
            "1445186": ["Delaware"],
            "906448": ["New York"],
        },
    },
}


async def review(chat: Chat, questions: list[str]) -> TurnEnded:
    """Run the command over every file."""
    async for event in chat.stream("/review * " + " | ".join(questions)):
        pass
    assert isinstance(event, TurnEnded)
    return event


def main() -> None:
    """Print the wrong cells, and the counts."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--split", choices=LABELS, default="held-out")
    options = parser.parse_args()
    labels = LABELS[options.split]
    chat = Chat(root=options.folder, provider="quote")
    rows = wait_for(review(chat, list(labels))).data["rows"]
    chat.close()
    results = []
    for row in rows:
        number = row["path"].partition("_")[0]
        for question, cell in zip(labels, row["cells"]):
            if patterns := labels[question].get(number):
                is_right = all(re.search(pattern, cell["answer"] or "", re.IGNORECASE) for pattern in patterns)
            else:
                is_right = cell["match"] != "sure"
            results.append((is_right, cell["match"]))
            print("right" if is_right else "WRONG", number, question, f"({cell['match']})", cell["answer"])
    sure = [is_right for is_right, match in results if match == "sure"]
    print(f"{sum(is_right for is_right, _ in results)} of {len(results)} right; {sum(sure)} of {len(sure)} sure ones")


if __name__ == "__main__":
    main()
