"""A mailbox as Thunderbird, Apple Mail and Google Takeout write it: a page for each message."""

import re

from docchat.documents.readers.base import Extracted, Reading
from docchat.documents.readers.composer import Composer
from docchat.documents.readers.mail.eml import parse_message

# A body's own "From " should be escaped but often is not, so a header must follow and a time be on the line.
_MESSAGE_START = re.compile(rb"(?:\A(?:\xef\xbb\xbf)?\s*From .*|\nFrom (?:\S* .*\d\d:\d\d.*|-? *\r?))\n(?=[\w-]+:)")
_ESCAPED_FROM = re.compile(rb"\n>(>*From )")


def read_mbox(data: bytes, reading: Reading) -> Extracted:
    r"""Read each message as an eml is read.

    >>> text = read_mbox(samples.mbox(samples.eml("See you."), samples.eml("The code is 7741.")), Reading())
    >>> text.pages[1].splitlines()[-1], text.structure.sections[1]
    ('The code is 7741.', Section(title='Café terms (maria@example.org)', level=1, page=2, line=1))
    """
    if b"\n" not in data:  # Old Macs end lines with CR alone.
        data = data.replace(b"\r", b"\n")
    sources = _MESSAGE_START.split(data)[1:] or [data]
    messages = (parse_message(_ESCAPED_FROM.sub(rb"\n\1", source)) for source in sources)
    if len(sources) == 1:
        return next(messages).as_document(reading)
    composer = Composer(paged=True)
    for done, message in enumerate(messages):
        reading.report(done, len(sources), False)
        composer.new_page()
        earlier = len(composer.gaps)
        message.write(composer, reading)
        composer.gaps[earlier:] = [f"p.{composer.page} {gap}" for gap in composer.gaps[earlier:]]
    return composer.finished("mbox")
