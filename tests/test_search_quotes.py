"""Quote mode's choice of sentences, in the kinds of file that people have."""

import pytest

from tests.searching import write

WRAPPED = (
    "3. Deposit\nThe tenant shall lodge a deposit of two months' rent with Mr. J. Okafor or the\n"
    "Agent before moving in. Pets are welcome.\n4. Repairs\nThe landlord mends the roof."
)


def quotes(folder, question, path=".", limit=3):
    """Answer as quote mode does."""
    return folder.index.quotes(question, folder.index.search(question, path).hits, path, limit)


@pytest.mark.parametrize(
    "name, text, question, line, quote",
    [
        (
            "a.txt",
            WRAPPED,
            "How much is the deposit?",
            2,
            "The tenant shall lodge a deposit of two months' rent with Mr. J. Okafor or the Agent before moving in.",
        ),
        (
            "a.md",
            "## Parking\n\nUse the yard behind the mill.\n\n## Food\n\nBring some.",
            "Where is parking?",
            3,
            "Use the yard behind the mill.",
        ),
        ("a.csv", "item,price\nkettle,30\ntoaster,45\nlamp,12", "What is the price of the toaster?", 3, "toaster,45"),
        (
            "a.py",
            'def shred(path):\n    """Overwrite a file."""\n    wipe(path)\n    log(path)',
            "What does shred do?",
            2,
            '"""Overwrite a file."""',
        ),
        ("a.txt", "公司位于上海。租金每月五千元。可以养宠物。", "租金每月是多少？", 1, "租金每月五千元。"),
        (
            "a.txt",
            "The mill was built by monks. It burned down in 1740.",
            "When did the mill burn?",
            1,
            "It burned down in 1740.",
        ),
        (
            "a.txt",
            "Tea is served. Guinevere chairs the committee.",
            "Which committee has Guinevre?",
            1,
            "Guinevere chairs the committee.",
        ),
    ],
)
def test_quotes_the_whole_sentence_at_its_line(folder, name, text, question, line, quote):
    """In wrapped prose, under a heading, in a table, in code and in Chinese."""
    write({name: text})
    best = quotes(folder, question)[0]
    assert (best.path, best.line, best.quote) == (name, line, quote)


@pytest.mark.parametrize("question", ["How tall is a giraffe?", "Who owns the lighthouse?", "What is it?", ""])
def test_declines_in_a_tiny_folder(folder, question):
    """One shared word is not an answer."""
    assert quotes(folder, question) == []


def test_each_contract_gives_its_own_sentence_or_nothing(folder):
    """A file that only uses the question's words in another sense is silent."""
    shared = "The warranty period is 12 months.\nNotices go to the registered office.\n"
    clauses = ["Either side may leave on ninety days' notice.", "The notice period is 30 days.", ""]
    write({f"c/{number}.txt": shared + clause for number, clause in enumerate(clauses)})
    answers = [quotes(folder, "What is the notice period?", f"c/{number}.txt", 1) for number in range(3)]
    assert ["".join(place.quote for place in answer) for answer in answers] == clauses


def test_an_endless_sentence_is_cut_between_words(folder):
    """The window holds the match and adds nothing."""
    text = "lorem ipsum " * 60 + "walrus tusks " + "lorem ipsum " * 60
    write({"a.txt": text})
    (place,) = quotes(folder, "walrus tusks")
    assert "walrus tusks" in place.quote and len(place.quote) <= 700 and f" {place.quote} " in f" {text}"
