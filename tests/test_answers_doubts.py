"""Passages that are on a question's subject but do not answer it. Quote mode must not be sure of them."""

from pathlib import Path

import pytest

from tests.searching import use_models
from tests.talking import events

MONEY = "In millions of dollars:\n\n| | 2023 | 2022 |\n|---|---|---|\n| Chirp | $151 | $138 |\n| Tills | 40 | 35 |"
METRICS = "| Metric | Meaning |\n|---|---|\n| Till 365 subscribers | The number of Till 365 subscribers at year end |"


@pytest.mark.parametrize(
    "text, question",
    [
        ("Delivery Plus gives unlimited deliveries for an annual fee, in 1,600 towns.", "How much is Delivery Plus?"),
        ("We decided to reduce our workforce by approximately 100 people.", "How many people are in our workforce?"),
        (MONEY, "how many people are on Chirp"),
        ("| Kind | Total |\n|---|---|\n| Total depots | 408 |", "how many depots in the us"),
        (METRICS, "how many Till 365 subscribers"),
    ],
)
def test_a_figure_of_another_kind_is_no_sure_answer(chat, text, question):
    """A count of towns, a change, a worldwide total or a sum of money is not the count or price that was asked for."""
    use_models()
    Path("report.md").write_text(text)
    ended = events(chat, question)[-1]
    assert ended.match == "unsure" and ended.citations[0].place.path == "report.md"


def test_a_change_answers_a_question_about_one(chat):
    """The same sentence is then sure."""
    use_models()
    Path("report.md").write_text("We decided to reduce our workforce by approximately 100 people.")
    assert events(chat, "By how many people did we reduce our workforce?")[-1].match == "sure"
