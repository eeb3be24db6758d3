name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: bash tests/run

  jax:
    strategy:
      fail-fast: false
      matrix:
        # The oldest jax that pyproject.toml allows, and the newest.
        include:
          - { python: "3.10", packages: jax==0.6.0 absl-py }
          - { python: "3.13", packages: jax mctx }
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install . pytest ${{ matrix.packages }}
      - run: python -m pytest --quiet tests/extended/test_jax.py
