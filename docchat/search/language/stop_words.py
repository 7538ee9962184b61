"""The commonest words of several languages: they tell which language a text is in, and carry no topic."""

from collections.abc import Sequence

from docchat.search.language.words import words

LEAST_ASCII_SHARE = 0.8
STOP_WORDS = {
    language: frozenset(listed.split())
    for language, listed in {
        "english": """a about also am an and any are as at be been being but by can could did do does doing
        for from had has have he her here him his how i if in into is it its many me much my of on or our s
        shall she should so some such t than that the their them then there these they this those to us was
        we were what when where whether which while who whom whose why will with would you your""",
        "german": """aber als am an auch auf aus bei das dass dem den der des die diese dieser ein eine einem
        einen einer eines er es fur gab gibt haben hat hatte ich ihr ihre im in ist mit nach oder sein seine
        sich sie sind um und viel viele vom von wann war waren warum was welche welchem welchen welcher
        welches wem wen wer werden wie wir wird wo wurde wurden zu zum zur""",
        "french": """a au aux avec ce ces cette combien comment d dans de des du elle en est et etait ete il je l
        la le les leur nous ou par pour pourquoi qu quand que quel quelle quelles quels qui sa se ses son sont
        sur un une vous""",
        "spanish": """a al como con cual cuales cuando cuantas cuanto cuantos de del donde el en era es esta este
        fue la las lo los o para por que quien se son su sus un una y""",
        "italian": """a al alla che chi come con cosa da dei del della di dove e gli i il in la le lo nel nella
        per perche qual quale quando quanti quanto si sono un una""",
        "portuguese": """a ao as com como da das de do dos e em foi na no o onde os ou para por qual quais quando
        quanto quantos que quem sao se um uma""",
        "dutch": """aan als bij dat de die dit een en er het hoe hoeveel ik in is met naar of om op te van voor
        waar waarom wanneer was wat welke werd wie wordt zijn""",
        "russian": "был была были в где и из к как какая какие какои когда кто на о от по почему с сколько что",
    }.items()
}
UNSPACED_STOP_WORDS = frozenset(
    """的 了 是 在 有 和 吗 呢 谁 哪 什 么 几 什么 多少 哪个 哪些 哪里 哪一 哪种 如何 怎么 为什
    何时 何 の は を が に で と か す です ます すか""".split()
)


def language_of(found: Sequence[str], usual: str = "english") -> str:
    """Name the language whose common words a text uses most; it takes two more to outvote the `usual` one.

    >>> language_of("wie lang ist die frist".split()), language_of("war crimes".split())
    ('german', 'english')
    """
    counts = {language: sum(map(common.__contains__, found)) for language, common in STOP_WORDS.items()}
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] > counts[usual] + 1 else usual


def is_english(text: str) -> bool:
    """Tell whether text is English, or at least shows no sign of another language.

    >>> is_english("Revenue 4,100"), is_english("Wie lang ist die Frist?"), is_english("通知期 is")
    (True, False, False)
    """
    found = words(text)
    return sum(map(str.isascii, found)) > LEAST_ASCII_SHARE * len(found) and language_of(found) == "english"
