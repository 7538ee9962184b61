#!/bin/sh
# Installs what checks/browser.py needs on Debian: Chromium, and Playwright to drive it.
# PYTHON names the interpreter that will run the check.
set -eu
. "$(dirname "$0")/packages.sh"
install_packages chromium fonts-dejavu-core
"${PYTHON:-python3}" -c "import playwright" 2>/dev/null || "${PYTHON:-python3}" -m pip install --quiet playwright
