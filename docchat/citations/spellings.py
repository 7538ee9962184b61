"""The ways in which a model respells a true quote, undone."""

import re

NARROW_THOUSANDS = re.compile(r"(?<=\d)[\u00a0\u2009\u202f](?=\d{3}(?!\d))")
_WRITTEN_SPACE = re.compile(r"\\[nrt]|<br ?/?>")
_BRACKETED_LETTER = re.compile(r"(?<!\w)\[([^\W\d])\](?=[^\W\d])")
_EDITORS_REMARK = re.compile(r"\s*[\[(](?:sic|emphasis added)[\])]", re.IGNORECASE)
_BETWEEN_QUOTES = re.compile(r'["”](?:\s*(?:[,;/+&…]|\.{3}|,? ?and)\s*|\s+)["“]')


def spellings(quote: str) -> list[str]:
    r"""List what a quote may stand for, itself first.

    >>> spellings(r"[t]otal\nrent [sic]")[1:], spellings("31\u202f615")[1:]
    (['total\nrent'], ['31,615', '31.615', '31615'])
    """
    plain = _WRITTEN_SPACE.sub("\n", quote)
    plain = _EDITORS_REMARK.sub("", _BRACKETED_LETTER.sub(r"\1", plain))
    grouped = [NARROW_THOUSANDS.sub(separator, plain) for separator in (",", ".", "")]
    return [words for words in dict.fromkeys([quote, plain, *grouped]) if words.strip()]


def separate_quotes(quote: str) -> list[str]:
    """Split what stood between a bracket's first and last quote marks into the quotes that it may be.

    >>> separate_quotes('on 4 March" and "Maria owns'), separate_quotes('the "Company" pays')
    (['on 4 March', 'Maria owns'], ['the "Company" pays'])
    """
    return [words for words in _BETWEEN_QUOTES.split(quote) if words.strip()]
