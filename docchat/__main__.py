"""`python -m docchat`."""

import sys

from docchat.cli import main

if __name__ == "__main__":
    sys.exit(main())
