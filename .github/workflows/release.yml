# Pushing a tag such as v0.1.0 builds the binaries and drafts a release with them.
name: release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, name: x86_64-linux }
          - { os: ubuntu-22.04-arm, name: aarch64-linux }
          - { os: macos-14, name: aarch64-macos }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: cargo build --release --locked -p tickscope
      - name: Run the main job
        run: target/release/tickscope --prof --no-ui -o "$RUNNER_TEMP/run.ticks" fixtures/cases/events.js
      - name: Pack
        run: |
          mkdir tickscope
          cp target/release/tickscope README.md CHANGELOG.md LICENSE tickscope/
          tar czf "tickscope-$GITHUB_REF_NAME-${{ matrix.name }}.tar.gz" tickscope
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: '*.tar.gz'

  draft:
    needs: build
    runs-on: ubuntu-22.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: archives
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --notes-file CHANGELOG.md archives/*
        env:
          GH_TOKEN: ${{ github.token }}
