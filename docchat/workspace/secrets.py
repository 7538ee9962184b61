"""What counts as a secret: the names of files that hold keys or passwords, and private keys inside any text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

HISTORIES = frozenset({".git", ".hg", ".svn"})
"""Version control's folders. They hold remote addresses with tokens, and every secret that was ever committed."""
_KEY_FILES = ("env", "key", "p12", "pfx", "p8", "ppk", "jks", "keystore", "kdbx", "tfstate", "tfvars")
SECRET_NAME = re.compile(
    rf"""
    (?=(?:
        \.env(?:rc|[._~-].*)? | .*\.(?:{"|".join(_KEY_FILES)})
      | id_(?:rsa|dsa|ecdsa|ed25519).* | (?=.*\.pem$).*(?:key|priv).*
      | [._]netrc | \.(?:npmrc|pypirc|pgpass|htpasswd|git-credentials|dockercfg|s3cfg|boto|my\.cnf)
      | \.(?:ssh|aws|gnupg|kube|azure|docker|vault-token|password-store|git|hg|svn)
      | \.?credentials(?:\.(?:json|ya?ml|toml|ini|xml|csv|db))? | \.?secrets?\.(?:json|ya?ml|toml|ini)
      | (?:client_secret|service[-_]?account).*\.json | application_default_credentials\.json
    )$)
    (?!.*[._-](?:example|sample|template|dist|pub)$)""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
# Every name that `is_secret` takes starts or ends with one of these, in lower case, which a walk can test far sooner.
SECRET_STARTS = (".", "_netrc", "id_", "credentials", "secret", "client_secret", "service", "application_default")
SECRET_ENDINGS = (*(f".{kind}" for kind in _KEY_FILES), ".pem", "config", ".", " ", "\n")
KEY_SIGN = "PRIVATE KEY"
"""Every private key has these words at both ends, so text without them needs no closer look."""
WITHHELD = "[private key withheld]"
LONGEST_KEY = 16_000
ROWS_AT_ONCE = 1_000

_PRIVATE_KEY = re.compile(rb"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\[nr])+[A-Za-z0-9+/:-]{8}")
# The dashes are not asked for, since a word processor turns them into other marks.
_KEY_MARK = re.compile(r"(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?")
_BASE64 = r"(?:[A-Za-z0-9+/=]|\\[+/=])"
_KEY_LINE = re.compile(rf"{_BASE64}{{40,}}")
# A key's last line is short, and so is what is left of a line that a narrow page has wrapped.
_KEY_PIECE = re.compile(rf"(?<!\\){_BASE64}{{4,}}")


def is_secret(path: str) -> bool:
    r"""Tell whether a relative path names a secret, or lies in a folder of them.

    It looks at the name alone, so it serves for a member of a zip file or a mail's attachment too.

    >>> [name for name in (".env", ".env.example", r"app\.GIT\config", "credentials/cv.md") if is_secret(name)]
    ['.env', 'app\\.GIT\\config']
    """
    # Windows takes "name." and "name " for "name".
    *folders, name = (part.rstrip(". ") for part in re.split(r"[/\\]", path))
    if folders and folders[-1].lower().endswith(".git") and name.lower() == "config":
        return True  # A bare repository, such as site.git.
    return bool(SECRET_NAME.match(name)) or any(map(is_secret_folder, folders))


def may_be_secret(name: str) -> bool:
    """Rule out most names at a fraction of the cost of `is_secret`.

    >>> may_be_secret("Server.KEY"), may_be_secret("services.md"), may_be_secret("notes.md")
    (True, True, False)
    """
    name = name.casefold()
    return name.startswith(SECRET_STARTS) or name.endswith(SECRET_ENDINGS) or not name.isascii()


def is_secret_folder(name: str) -> bool:
    """Tell whether everything in a folder of this name is secret. A folder called .env is a virtual environment.

    >>> is_secret_folder(".aws"), is_secret_folder("credentials")
    (True, False)
    """
    return name.startswith(".") and name.lower() != ".env" and bool(SECRET_NAME.match(name))


def holds_private_key(data: bytes) -> bool:
    r"""Tell whether bytes hold a private key, whatever their file is called.

    >>> holds_private_key(b"-----BEGIN PRIVATE " + b"KEY-----\nMIIEvQIBADAN"), holds_private_key(b"a key")
    (True, False)
    """
    return KEY_SIGN.encode() in data and bool(_PRIVATE_KEY.search(data))


def without_keys(text: str) -> str:
    r"""Blank every private key in a text, however it is laid out, and keep each line where it was.

    >>> without_keys("Ours: -----BEGIN PRIVATE " + f"KEY----- {'M' * 64} Qw== -----END PRIVATE KEY----- Thanks")
    'Ours: -----BEGIN PRIVATE KEY----- [private key withheld] [private key withheld] -----END PRIVATE KEY----- Thanks'
    """
    if KEY_SIGN not in text:
        return text
    # Splitting at the marks leaves the stretches between them, each with its neighbours' "BEGIN" or "END".
    marks = list(_KEY_MARK.finditer(text))
    pieces = []
    for before, after in zip([None, *marks], [*marks, None]):
        stretch = text[before.end() if before else 0 : after.start() if after else None]
        follows_begin = before is not None and before[1] == "BEGIN"
        precedes_end = after is not None and after[1] == "END"
        pieces.append(_blanked(stretch, follows_begin, precedes_end))
        if after:
            pieces.append(after[0])
    return "".join(pieces)


def _blanked(stretch: str, follows_begin: bool, precedes_end: bool) -> str:
    """Blank what may be a key in the text between two marks. A page or block may hold only one end of a key.

    >>> _blanked("M" * 64 + " on the next page", follows_begin=True, precedes_end=False)
    '[private key withheld] on the next page'
    """
    if follows_begin and precedes_end and len(stretch) <= LONGEST_KEY and _KEY_LINE.search(stretch):
        return _KEY_PIECE.sub(WITHHELD, stretch.replace("\\n", "\\n "))
    if follows_begin:
        stretch = _KEY_LINE.sub(WITHHELD, stretch[:LONGEST_KEY]) + stretch[LONGEST_KEY:]
    if precedes_end:
        stretch = stretch[:-LONGEST_KEY] + _KEY_LINE.sub(WITHHELD, stretch[-LONGEST_KEY:])
    return stretch


def rows_without_keys(rows: Iterable[Sequence[str]]) -> Iterator[Sequence[str]]:
    r"""Blank every private key in a table, whether it fills one cell or runs over many.

    >>> list(rows_without_keys([["web", "-----BEGIN PRIVATE " + "KEY-----"], ["", "M" * 64]]))[1]
    ['', '[private key withheld]']
    """
    rows = iter(rows)
    while batch := list(islice(rows, ROWS_AT_ONCE)):
        if KEY_SIGN not in "".join(map("".join, batch)):
            yield from batch
            continue
        joined = "\0".join(cell.replace("\0", "") for row in batch for cell in row)
        cells = iter(without_keys(joined).split("\0"))
        for row in batch:
            yield list(islice(cells, len(row)))
