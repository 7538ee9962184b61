name: integration-tests

on: [push, pull_request]

permissions:
  contents: read

jobs:
  integration-tests:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install the package and pipe lines into chat
        run: |
          pip install .
          printf '%s\n' '/ls .github' '/calculate 2+2' | chat > "$RUNNER_TEMP/output"
          printf '%s\n' 'workflows' '{"result": 4}' | diff - "$RUNNER_TEMP/output"
      - run: sudo apt-get update && sudo apt-get install -y bubblewrap
      - run: make integration-tests
