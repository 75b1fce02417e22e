# The quicker part of .ci/run, for each pull request. It has been linted, but never run.
name: pull request

on:
  pull_request:

permissions:
  contents: read

concurrency:
  group: pull-request-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        targets:
          - test test-released test-ssh test-crashes
          - lint test-alone
          - test-asan test-tsan
          - lint-windows macos
    runs-on: ubuntu-24.04
    container:
      image: debian:12
      options: --init # reaps the orphans that tests leave
    timeout-minutes: 60
    env:
      PRESET: optimised
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git make
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: git config --global safe.directory "$GITHUB_WORKSPACE"
      - run: make ${{ matrix.targets }}
