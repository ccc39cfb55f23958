# Tests every push on three systems. A tag such as v0.1.0 also gets a release with their binaries.
name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  # The lints are held to this version, which is also the oldest that builds.
  RUSTUP_TOOLCHAIN: "1.100"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          # Binaries run on the glibc that they were built with, or a later one.
          - { os: ubuntu-22.04, name: linux-x86_64, program: atomscope }
          - { os: macos-latest, name: macos-arm64, program: atomscope }
          - { os: windows-latest, name: windows-x86_64, program: atomscope.exe }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - uses: Swatinem/rust-cache@v2
      - if: runner.os == 'Linux'
        uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - if: runner.os == 'Linux'
        run: .ci/run
      - if: runner.os != 'Linux'
        run: cargo test --locked
      - name: Build and pack
        if: github.ref_type == 'tag'
        env:
          NAME: atomscope-${{ github.ref_name }}-${{ matrix.name }}
        run: |
          cargo build --release --locked
          mkdir "$NAME"
          cp "target/release/${{ matrix.program }}" README.md LICENSE-* assets/CREDITS.md assets/fonts/LICENSE-* "$NAME"
          "$NAME/${{ matrix.program }}" compare --stride 4 --out target/trial
          tar -czf "$NAME.tar.gz" "$NAME"
      - if: github.ref_type == 'tag'
        uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: "*.tar.gz"

  release:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" ./*.tar.gz --repo "$GITHUB_REPOSITORY" --generate-notes
