name: integration-tests

on: [push, pull_request]

permissions:
  contents: read

jobs:
  integration-tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install the package and pipe lines into chat
        run: |
          pip install .
          printf '%s\n' '/ls .github' '/calculate 2+2' | chat > "$RUNNER_TEMP/output"
          printf '%s\n' 'workflows' '{"result": 4}' | diff --strip-trailing-cr - "$RUNNER_TEMP/output"
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y bubblewrap
      - run: python scripts/develop.py test
