"""Quote mode's answers as Markdown. Words from the files stay words, and never become markup or citations."""

import re
from collections.abc import Sequence

from docchat.answers.inquiry import Answer
from docchat.answers.quotes import Quotation
from docchat.citations import find, write
from docchat.utils.text import one_line

NOTHING = "I found nothing on that in the files that were searched."
UNSURE = "I am not sure. These are the closest passages, and they may not answer it:"
SEVERAL = "More than one file answers that, and `/each` asks them all."
LONGEST_LABEL = 200
_MARKUP = re.compile(r"[\\`*\[\]<~]|(?<!\w)_|_(?!\w)|&(?=#?\w+;)")
_BLOCK_MARK = re.compile(r"^(?:[#>+=-]|\d+(?=[.)] ))")


def plain(text: str) -> str:
    r"""Write a file's words so that Markdown shows them as they are.

    >>> print(plain("*net* of my_fee"), plain("1. Rent"), plain("see [a.md:3]"))
    \*net\* of my_fee 1\. Rent see a.md:3
    """
    text = one_line(text, LONGEST_LABEL)
    if find(text):
        text = re.sub(r"[\[\]()【】（）]", "", text)
    text = _MARKUP.sub(r"\\\g<0>", text)
    return _BLOCK_MARK.sub(lambda mark: f"{mark[0]}\\" if mark[0].isdigit() else f"\\{mark[0]}", text)


def quote_block(quotation: Quotation) -> str:
    """Write a quote under its table's header, if it has one.

    >>> from docchat.places import Place
    >>> print(quote_block(Quotation(Place("a.md", line=3, quote="Rent | 40"), header="Item | 2021")))
    > Item | 2021
    >
    > [a.md:3 "Rent | 40"]
    """
    citation = f"> {write(quotation.place)}"
    if not quotation.header.strip("| "):
        return citation
    return f"> {plain(quotation.header)}\n>\n{citation}"


def _lead(quotation: Quotation) -> list[str]:
    """Write the few words that answer, if there are any.

    >>> _lead(Quotation(None, "40", "Rent, 2021")), _lead(Quotation(None))
    (['**40** · Rent, 2021'], [])
    """
    if not quotation.words:
        return []
    return [" · ".join(filter(None, [f"**{plain(quotation.words)}**", plain(quotation.remark)]))]


def as_markdown(answer: Answer) -> str:
    """Write an answer: a sure one leads with the words that answer, and an unsure one says that it is.

    >>> from docchat.places import Place
    >>> quotation = Quotation(Place("a.md", line=3, quote="Maria owns it."), "Maria")
    >>> print(as_markdown(Answer("sure", [quotation], "")))
    **Maria**
    <BLANKLINE>
    > [a.md:3 "Maria owns it."]
    >>> as_markdown(Answer("none", [], "", "No file has “Lopez”."))
    'I found nothing on that in the files that were searched. No file has “Lopez”.'
    """
    if answer.match == "none":
        return " ".join(filter(None, [NOTHING, plain(answer.lacking)]))
    if answer.match == "unsure":
        return paragraphs(
            [" ".join(filter(None, [plain(answer.lacking), UNSURE])), *map(quote_block, answer.quotations)]
        )
    is_several = len(answer.quotations) > 1
    parts = [SEVERAL] if is_several else []
    for quotation in answer.quotations:
        if is_several:
            parts.append(f"In {plain(quotation.place.path)}:")
        parts += [*_lead(quotation), quote_block(quotation)]
    return paragraphs(parts)


def paragraphs(parts: Sequence[str]) -> str:
    r"""Join the parts that are not empty.

    >>> paragraphs(["One.", "", "Two."])
    'One.\n\nTwo.'
    """
    return "\n\n".join(filter(None, parts))
