"""Finding citations in the forms that models write."""

import pytest

from docchat.citations import find, mark


def read(text):
    """List a text's citations in short."""
    return [f"{each.place}|{each.place.quote}" if each.place.quote else str(each.place) for each in find(text)]


@pytest.mark.parametrize(
    "text, expected",
    [
        ('[src/cart.py:10-14 "def shipping"]', ["src/cart.py:10-14|def shipping"]),
        ('[contracts/Acme MSA.pdf p.3 "ninety days\' notice"]', ["contracts/Acme MSA.pdf p.3|ninety days' notice"]),
        ("[pay.xlsx p.2:14] [pay.xlsx, sheet 2, row 14]", ["pay.xlsx p.2:14"] * 2),
        ("days【a.md†L3-L5】【a.pdf†p.3】【a.md†source】", ["a.md:3-5", "a.pdf p.3", "a.md"]),
        ("【a.md:3 “some words”】（合同.pdf，第3页）", ["a.md:3|some words", "合同.pdf p.3"]),
        ("(a.pdf, page 3) (see a.md, lines 3 to 5) (Source: `a.md`, line 2)", ["a.pdf p.3", "a.md:3-5", "a.md:2"]),
        ('(Acme MSA (1).pdf, p. 3: "a (b) c")', ["Acme MSA (1).pdf p.3|a (b) c"]),
        ("[a.md:1; b.md:2] [a.md:1, b.md:2, 7]", ["a.md:1", "b.md:2", "a.md:1", "b.md:2", "b.md:7"]),
        ('[a.md:1 "x; y"; b.md:2 "z", 4 "w"]', ["a.md:1|x; y", "b.md:2|z", "b.md:4|w"]),
        ("[a.pdf p.3-4] [a.pdf, slide 3] [a.pdf pp. 3–4] [a.pdf#page=3]", ["a.pdf p.3"] * 4),
        ("[a.md \"quote\"] [a.md, 'it's so'] [a.md]", ["a.md|quote", "a.md|it's so", "a.md"]),
        ("[Makefile:3] [bin/run:3] [.gitignore:1]", ["Makefile:3", "bin/run:3", ".gitignore:1"]),
        ("[Bob's [final].txt:2] [2024-01-05.md:1]", ["Bob's [final].txt:2", "2024-01-05.md:1"]),
        ("[Smith, J.pdf p.2] [Plan 'B'.txt:2]", ["Smith, J.pdf p.2", "Plan 'B'.txt:2"]),
        ("[a.md:3\u20115\u202f“x”] [a.pdf\xa0p.\u202f3] [a.md#L3-L5]", ["a.md:3-5|x", "a.pdf p.3", "a.md:3-5"]),
        (
            '[a.md:1 "the "Company" [sic]"] [a.py:2 "d["k"], e["j"]"]',
            ['a.md:1|the "Company" [sic]', 'a.py:2|d["k"], e["j"]'],
        ),
        ('[a.md:1 "one `"] and [b.md:2 "two `"]', ["a.md:1|one `", "b.md:2|two `"]),
        ('[a.md:1 "left [open"] [b.md:2 "x"]', ["a.md:1|left [open", "b.md:2|x"]),
        ('[a.py:1-2 "def f():\n    pass"]', ["a.py:1-2|def f():\n    pass"]),
        ("[a.md:1][b.md:2] \\[c.md:3\\] **[d.md:4]** ([e.md:5])", ["a.md:1", "b.md:2", "c.md:3", "d.md:4", "e.md:5"]),
        ('[a.pdf, section 4.2 "x"] [Acme MSA p.3 "x"]', ["a.pdf|x", "Acme MSA p.3|x"]),
        ('It says "ninety days of notice." [a.md:3; b.md:1]', ["a.md:3|ninety days of notice.", "b.md:1"]),
        ('"two words" [a.md:3], "not right before" it [a.md:4]', ["a.md:3", "a.md:4"]),
        ('A "b" and then some "c" [a.md:3]，“九十天通知”[a.md:4]', ["a.md:3", "a.md:4|九十天通知"]),
        ("```\n[a.md:1]\n```\n[b.md:2] a ` tick [c.md:3]", ["b.md:2", "c.md:3"]),
        ("[/etc/hosts:1] [../a.md:1] [C:\\a.md:1]", ["/etc/hosts:1", "../a.md:1", "C:\\a.md:1"]),
    ],
)
def test_the_forms_that_models_write(text, expected):
    """Each gives its place and quote."""
    assert read(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "`[a.md:1]`",
        "``a ` [a.md:1]``",
        "~~~\n[a.md:1]",
        "- ```py\n  [a.md:1]\n  ```",
        "````\n```\n[a.md:1]\n````",
        "[a.md:1](a.md)",
        "[see](a.md:1)",
        "![a.png](a.png)",
        "[a.md]: https://example.com",
        "list[0]",
        "x[1:2]",
        "x[self.start:10]",
        'row["a.md"]',
        '["a.md", "b.md"]',
        "[10:30]",
        "[1]",
        "[TODO]",
        "[ ]",
        "[1, 2]",
        "[3.14]",
        "[https://example.com/a.pdf]",
        "[example.com:80]",
        "(localhost:8080)",
        "[127.0.0.1:80]",
        "(see page 3)",
        "(Node.js)",
        "(Smith 2020, p. 3)",
        "[John 3:16]",
        "[Note: 3]",
        "[e.g. this]",
        'open(a.md, "r")',
        "(as we saw in a.md:3)",
        '[a.md:3 "still streami',
        "[v1.2:3]",
        '[he said "no"]',
        "[np.nan]",
    ],
)
def test_what_only_looks_like_a_citation(text):
    """Code, links, times and asides are left alone."""
    assert read(text) == []


@pytest.mark.parametrize(
    "unit",
    [
        "[",
        "(a",
        '[a.md:1 "',
        "[a.md:1; ",
        '"]',
        "`a``",
        "[a b ",
        '[a.md "[x"] ',
        '[a.md "',
        '(a.md:1 "',
        '"a b',
        "[a.md:1] ",
        "[[a]",
    ],
)
def test_repetitive_text_is_read_to_its_end(unit):
    """A model stuck in a loop neither hangs the scan nor hides the citation that follows."""
    assert read(unit * 500 + "\n\n[z.md:9]")[-1] == "z.md:9"


def test_marks_replace_the_brackets_and_nothing_else():
    """The quotation before a citation stays in the text."""
    text = '"on 4 March" [a.md:1; b.md:2], \\[c.md:3\\] `[d.md:1]`'
    assert mark(text, lambda index, mention: f"<{index}>") == '"on 4 March" <0><1>, <2> `[d.md:1]`'
