"""Which files hold keys or passwords, and so are never read."""

import re

# Every walked name meets this, so the costly scans come only after a cheaper test has passed.
SECRET_NAME = re.compile(
    r"""
    (?=(?:
        \.env(?:rc|[._~-].*)? | .*\.(?:env|key|p12|pfx|p8|ppk|jks|keystore|kdbx|tfstate|tfvars)
      | id_(?:rsa|dsa|ecdsa|ed25519).* | (?=.*\.pem$).*(?:key|priv).*
      | [._]netrc | \.(?:npmrc|pypirc|pgpass|htpasswd|git-credentials|dockercfg|s3cfg|boto|my\.cnf)
      | \.(?:ssh|aws|gnupg|kube|azure|docker|vault-token|password-store)
      | \.?credentials(?:\.(?:json|ya?ml|toml|ini|xml|csv|db))? | \.?secrets?\.(?:json|ya?ml|toml|ini)
      | (?:client_secret|service[-_]?account).*\.json | application_default_credentials\.json
    )$)
    (?!.*[._-](?:example|sample|template|dist|pub)$)""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_PRIVATE_KEY = re.compile(rb"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\[nr])+[A-Za-z0-9+/:-]{8}")
_FOLDER_NAMES = ("credentials", ".env")


def is_secret(path: str) -> bool:
    """Tell whether a relative path names a secret, or lies in a folder of them.

    >>> [name for name in (".env", ".env.example", ".ssh/config", "credentials/cv.md") if is_secret(name)]
    ['.env', '.ssh/config']
    """
    *folders, name = path.split("/")
    if name.lower() == "config" and ".git" in folders:
        return True  # Remote addresses there often carry a token.
    return bool(SECRET_NAME.match(name)) or any(is_secret_folder(folder) for folder in folders)


def is_secret_folder(name: str) -> bool:
    """Tell whether everything in a folder of this name is secret.

    >>> is_secret_folder(".aws"), is_secret_folder("credentials")
    (True, False)
    """
    return name.startswith(".") and name not in _FOLDER_NAMES and bool(SECRET_NAME.match(name))


def holds_private_key(data: bytes) -> bool:
    r"""Tell whether bytes hold a private key, whatever their file is called.

    >>> holds_private_key(b"-----BEGIN PRIVATE " + b"KEY-----\nMIIEvQIBADAN"), holds_private_key(b"a key")
    (True, False)
    """
    return b"PRIVATE KEY" in data and bool(_PRIVATE_KEY.search(data))
