"""What is read out of an answer, and in which pieces."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docchat.voice.script import LONGEST_PIECE, Script


def pieces(answer, step):
    """Stream an answer in parts of one size."""
    script = Script()
    fed = [script.feed(answer[at : at + step]) for at in range(0, len(answer), step)]
    return sum(fed, []) + script.finish()


@pytest.mark.parametrize("step", [1, 5, 1000])
@pytest.mark.parametrize(
    "answer, spoken",
    [
        ('It is 90 days [Acme MSA.pdf p.3 "Notice. Ninety days"]. Ask Dr. Li.', "It is 90 days. Ask Dr. Li."),
        ('Yes [Bob\'s [final].txt:2 "a] b. C"] and (b.pdf, p. 2) 【a.md†L3】.', "Yes and."),
        ('Yes [a.md:1 "one\ntwo"]. No.', "Yes. No."),
        (
            'From your files:\n\n> [a.md:3 "It opens. Then [sic] shuts"]\n\n> [b.pdf p.2 "Pay *now*."]',
            "From your files: It opens. Then shuts. Pay now.",
        ),
        (
            "# Terms\n\n1. **Pay. Then** wait\n2. Sign\n    soon\n\n---\n> Quoted.",
            "Terms. Pay. Then wait. Sign. soon Quoted.",
        ),
        ("Run:\n````md\n```\nA. B.\n```\n````\nThen\n\n    x = 1. Y\n\n~~~\nnever closed. X", "Run: Then"),
        ("| A | B |\n|---|---|\n| 1.5 | x. Y |", "A, B. 1.5, x. Y."),
        ("See [the guide](https://a.test/x) or https://a.test/y. <laugh> Use `a. b()`.", "See the guide or. Use."),
        ("A [never closed\n\nB &#91;sighs&#93; 2 * 3 max_size", "A never closed B 2 * 3 max_size"),
        ("```\ncode\n```\n[a.md:1] ...", ""),
    ],
)
def test_only_prose_is_spoken(answer, spoken, step):
    """However the answer is cut into deltas."""
    assert " ".join(pieces(answer, step)) == spoken


def test_the_first_sentence_goes_alone_and_the_rest_is_packed():
    """Twenty sentences take five requests."""
    answer = "The invoice is due on the 4th of March. " * 20
    assert list(map(len, pieces(answer, 4))) == [39, 199, 199, 199, 159]


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(
    st.lists(st.sampled_from([*'[]()*`"|>#-\n. 。\x1b\ud800', "```", "word " * 9, "x" * 150, "a.md:1"])),
    st.integers(1, 40),
)
def test_every_piece_can_be_sent(parts, step):
    """None is empty or too long, and none holds a bracket or a control character."""
    for piece in pieces("".join(parts), step):
        assert 0 < len(piece) <= LONGEST_PIECE and piece.isprintable() and not set(piece) & set("[]`")
