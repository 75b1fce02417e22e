# Builds and tests the wheels, and publishes them when a release is published. It has been linted, but never run.
# To publish, the owner of the name on PyPI must first register this workflow there as a trusted publisher.
name: release

on:
  release:
    types: [published]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  linux-and-windows:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 120
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates curl git make
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: git config --global safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: make PRESET=optimised test test-released test-wheels
      - name: The tag is the version
        if: github.event_name == 'release'
        run: test -f "dist/gpudibs-${GITHUB_REF_NAME#v}.tar.gz"
      - uses: actions/upload-artifact@v4
        with:
          name: linux-and-windows
          path: dist/

  macos:
    runs-on: macos-15
    strategy:
      matrix:
        python: ["3.10", "3.11", "3.12"]
    env:
      MACOSX_DEPLOYMENT_TARGET: "14.0"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip wheel --wheel-dir dist .
        env:
          ARCHFLAGS: -arch arm64
      - uses: actions/upload-artifact@v4
        with:
          name: macos-${{ matrix.python }}
          path: dist/

  # On the real systems, for which qemu and wine stood in above.
  install:
    needs: [linux-and-windows, macos]
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, windows-2025]
        python: ["3.10", "3.11", "3.12", "3.14"]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      GPUDIBS_FROM: ":demo"
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install --no-index --only-binary=gpudibs --find-links dist gpudibs
      - run: gpudibs status
      - run: python -c 'import gpudibs; assert gpudibs.auto_cuda().startswith("cuda:")'
      - run: gpudibs run -- true
        if: runner.os != 'Windows'

  publish:
    if: github.event_name == 'release'
    needs: install
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - uses: pypa/gh-action-pypi-publish@release/v1
