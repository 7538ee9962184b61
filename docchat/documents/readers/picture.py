"""Image files, whose text only OCR can read."""

from docchat.documents.filetype import refusal
from docchat.documents.readers.base import Extracted, Reading


def read_picture(data: bytes, reading: Reading) -> Extracted:
    """Hand an image to OCR, if that is installed.

    >>> read_picture(samples.picture("Total 42"), Reading(ocr=False))
    Traceback (most recent call last):
    docchat.documents.document.Unreadable: is an image: /load_image shows it to the model, ...
    """
    if not reading.ocr:
        raise refusal("image")
    from docchat.documents.readers.ocr import read_image

    return read_image(data, reading)
