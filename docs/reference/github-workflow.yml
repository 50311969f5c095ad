# Copy to .github/workflows/books.yml in the repository that holds your books.
name: Books

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the locks are compared with an earlier commit
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # List beanrecon there, with any other plugin that the ledger loads.
      - run: pip install -r requirements.txt
      - name: Check the ledger and its closed months
        env:
          # A branch's first push has no commit before it.
          BASE: ${{ github.event.pull_request.base.sha || (github.event.created && 'HEAD') || github.event.before }}
        run: beanrecon check main.beancount --base "$BASE" --format github
