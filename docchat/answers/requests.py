"""Questions that are not a search for a sentence, told by their form."""

import re
from typing import Literal, NamedTuple

from docchat.search.language.english import DOCUMENT_NOUNS

RequestKind = Literal["help", "overview", "files", "definition", "compare", "summary", "review", "needs_model"]
REVIEW_ADVICE = (
    "For a table with a row for every file, use /review with a bar between the questions, "
    "as in: /review *.pdf Who are the parties? | Which law governs?"
)
_POLITE = r"(?:(?:please|ok|okay|so|hey|hi|(?:can|could|would) you(?: please)?)[, ]+)*"
_HERE = r"(?:folder|directory|project|repo|repository|code ?base|code|package|library|files|documents|docs|stuff)"
_THIS = rf"(?:(?:this|these|the|my|our|that)(?: {_HERE})|this|it|here|all this)"
_FILES = rf"(?:files?|docs?|ones?|pdfs?|e-?mails?|(?:{DOCUMENT_NOUNS})s?|policies)"
_MENTION = r"(?:mentions?|refers? to|references?|names?|talks? about|discuss(?:es)?|says?|cites?|uses?|imports?|calls?)"
_HAVE = r"(?:ha(?:ve|s)|contains?|includes?|covers?|deals? with|(?:is|are) about)"
_CODE = r"(?:class|function|method|def|constant|variable|type|struct|interface|term|word)"
_SUBJECT = r"(?P<subject>.+?)"
_DIFFERENCES = r"(?:differences?|different|changes|diff)"
_OF_WHAT = r"(?: (?P<subject>.+))?"
_WHAT_IS, _WHERE_IS = r"what(?:'?s| is| are)", r"where(?:'?s| is| are)"
_SUMMARY = r"(?:(?:an?|the) )?(?:(?:short|brief|quick|executive|full) )?(?:summary|synopsis|gist|tl;? ?dr)"
_GIVE = r"(?:(?:give|show|get|write|make|build|create|produce|prepare|provide)(?: me| us)?|i(?: need| want|'d like))"
_TABLE = r"(?:table|grid|matrix|spreadsheet)"
_FORMS: list[tuple[RequestKind, str]] = [
    ("help", r"what (?:can|do) you do|what can i (?:ask|do)(?: you| here)?|(?:who|what) are you|help(?: me)?"),
    ("help", r"how (?:do|can) i use (?:this(?: app| tool)?|you|docchat)|how do you work|what is docchat"),
    ("help", r"hi|hello|hey|hi there|good (?:morning|afternoon|evening)"),
    ("overview", rf"{_WHAT_IS} (?P<subject>it) about"),
    ("overview", rf"{_WHAT_IS}(?: in)?(?: {_THIS})?(?: all)?(?: about| for)?|what does(?: {_THIS})? (?:do|contain)"),
    ("overview", r"what (?:files|documents|docs) (?:are|do [a-z]+ have)(?: (?:in )?t?here)?"),
    ("overview", rf"(?:give me an |show me an )?overview(?: of(?: {_THIS})?)?|(?:describe|tell me about)(?: {_THIS})?"),
    ("overview", rf"{_WHAT_IS} (?P<subject>(?:the|this) .*(?:{DOCUMENT_NOUNS}|file)|\S+\.\w+) about"),
    ("files", rf"(?:which|what)(?: of \w+)? (?:\w+ )??{_FILES} (?:{_MENTION}|(?P<loose>{_HAVE})) {_SUBJECT}"),
    ("files", rf"(?:list|show|find)(?: me| all| every| the)* {_FILES} (?:that {_MENTION}|mentioning|with) {_SUBJECT}"),
    ("files", rf"{_WHERE_IS} {_SUBJECT} mentioned"),
    ("files", rf"which (?:of \w+ )?(?:{DOCUMENT_NOUNS}|file)s (?P<loose>){_SUBJECT}"),
    ("definition", rf"{_WHERE_IS} (?:the )?(?:{_CODE} )?{_SUBJECT}(?: {_CODE})? (?:defined|declared|implemented)"),
    ("definition", rf"(?:find |show (?:me )?|{_WHAT_IS} )?(?:the )?definition of (?:{_CODE} )?{_SUBJECT}"),
    ("definition", rf"(?:{_WHERE_IS}|show(?: me)?|find) (?:the )?(?:class|function|method) (?P<subject>[\w.()`]+)"),
    ("compare", rf"(?:compare|diff|redline|(?:what|{_WHAT_IS}|what has|has anything) (?:been )?changed){_OF_WHAT}"),
    ("compare", rf"(?:{_WHAT_IS}|show(?: me)?|list|are there)?(?: all| any)?(?: the)? ?{_DIFFERENCES}{_OF_WHAT}"),
    ("compare", r"how (?:do|does|is|are) (?P<subject>.*\b(?:differ|different|compare)\b.*)"),
    ("summary", rf"(?:briefly |quickly )?(?:summari[sz]e|sum up|sum (?:it|this) up){_OF_WHAT}"),
    ("summary", rf"(?:(?:{_GIVE}|{_WHAT_IS}|(?:can|could) i (?:have|get)) )?{_SUMMARY}:?(?: of| for| on)?{_OF_WHAT}"),
    ("summary", rf"(?:(?:{_GIVE}|{_WHAT_IS}) )?(?:the )?(?:key|main) (?:points|takeaways)(?: of| in| from)?{_OF_WHAT}"),
    ("review", rf"(?:{_GIVE} )?an? (?:\w+ )?{_TABLE}\b.*\b(?:each|every|all|across)(?: \w+){{0,3}} {_FILES}\b.*"),
    ("review", rf"(?:for|from|across|in) (?:each|every|all)(?: \w+){{0,3}} {_FILES}\b.*\ban? {_TABLE}\b.*"),
    ("definition", rf"{_WHERE_IS} (?:the )?(?P<subject>[\w.()`]+) (?:class|function|method)"),
    ("needs_model", r"(?P<subject>write|draft|translate|rewrite|rephrase|compose|refactor|proofread|explain) .+"),
]
# Every form of a kind has one of these words. The forms take long to compile, and most questions need few of them.
_CUES: dict[RequestKind, str] = {
    "help": "you i help docchat hi hello hey good",
    "overview": "what whats overview describe tell",
    "files": "which what list show find mentioned",
    "definition": "where wheres definition show find",
    "compare": "compare diff redline changed changes differ different difference differences",
    "summary": "summarise summarize sum summary synopsis gist tl tldr points takeaways",
    "review": "table grid matrix spreadsheet",
    "needs_model": "write draft translate rewrite rephrase compose refactor proofread explain",
}


class SpecialRequest(NamedTuple):
    """What kind of thing is asked for, and of what. `is_loose` marks "which files have…", which words cannot settle.

    >>> special_request("which contracts have a non-compete?")
    SpecialRequest(kind='files', subject='a non-compete', is_loose=True)
    """

    kind: RequestKind
    subject: str = ""
    is_loose: bool = False


def special_request(question: str) -> SpecialRequest | None:
    """Recognise a question that needs something other than the best sentence. Any @mention is taken out first.

    >>> [special_request(text)[:2] for text in ("What is this folder about?", "where is class Cart defined", "Help!")]
    [('overview', ''), ('definition', 'Cart'), ('help', '')]
    >>> special_request("What is the rent?") is None
    True
    """
    text = " ".join(question.replace("’", "'").split()).strip(" ?!.")
    said = set(re.findall("[a-z]+", text.lower()))
    for kind, form in _FORMS:
        if said.intersection(_CUES[kind].split()) and (found := re.fullmatch(rf"(?is){_POLITE}(?:{form})", text)):
            parts = found.groupdict()
            return SpecialRequest(kind, (parts.get("subject") or "").strip("\"'“”`"), parts.get("loose") is not None)
    return None
