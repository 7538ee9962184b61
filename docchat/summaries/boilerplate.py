"""What a summary passes over, since every document of its kind says the same. It goes by English words."""

import re

_NUMBERING = re.compile(r"(?i)(?:(?:item|section|article|note|part)\s+\w+(?:\.\d+)*|\(?\w\)|[\d.]+|\w\.)[\s.:—–-]*")
_WHOLE_TITLE = re.compile(
    r"""(?ix)(?:table\ of\ )?contents|index|references|bibliography|works\ cited|acknowledge?ments?|signatures?
    |reserved|copyright|disclaimers?|legal\ notices?|trademarks|counterparts|severability|headings|captions
    |entire\ agreement|(?:available|additional)\ information|certifications?"""
)
_PART_OF_TITLE = re.compile(
    r"""(?ix)forward.looking|cautionary\ (?:statement|note)|safe\ harbou?r|incorporated\ by\ reference|mine\ safety
    |unresolved\ staff|form\ 10-\ ?k\ s\ ?u\ ?m|exhibits?,?\ (?:and\ )?financial\ statement|exhibit\ index|^index\ to
    |independent\ (?:registered|auditor)|power\ of\ attorney|disagreements\ with\ accountants|prevent\ inspections
    |list\ of\ (?:figures|tables)"""
)
_SENTENCE = re.compile(
    r"""(?ix)forward.looking\ statement|all\ rights\ reserved|©|registered\ trademark|intended\ recipient|unsubscribe
    |in\ witness\ whereof|valuable\ consideration|intentionally\ (?:left\ )?(?:blank|omitted)|^we\ thank
    # A filing's cover, and its auditors' set words.
    |check\ mark|[☐☒]|\bregistrant\b|accelerated\ filer|securities\ registered\ pursuant|^not\ applicable
    |pcaob|^we\ have\ audited|management\ is\ responsible
    # It only points elsewhere.
    |incorporated\ (?:herein\ )?by\ reference|proxy\ statement|read\ in\ conjunction|accompanying\ notes
    |^(?:please\ )?(?:see|refer\ to)\b|^for\ .{0,80}(?:refer\ to|\bsee)\b
    # A line of contents, a line to sign on, struck words, and markup.
    |\.{5}|^.{0,30}_{5}|~~|!\[|\]\(|<\w|```"""
)


def is_boilerplate_title(title: str) -> bool:
    """Tell whether a heading starts a section that says nothing of its own document.

    >>> [is_boilerplate_title(title) for title in ("7 References", "ITEM 6. [RESERVED]", "Index funds")]
    [True, True, False]
    """
    numbering = _NUMBERING.match(title)
    words = title[numbering.end() :] if numbering else title
    return bool(_WHOLE_TITLE.fullmatch(words.strip(" .:[]")) or _PART_OF_TITLE.search(title))


def is_boilerplate_sentence(sentence: str) -> bool:
    """Tell whether a sentence is a legal notice, a line of a form or of contents, markup, or partly struck through.

    >>> [is_boilerplate_sentence(text) for text in ("All rights reserved.", "Pay ~~40~~ now.", "Pay 45 now.")]
    [True, True, False]
    """
    return bool(_SENTENCE.search(sentence))
