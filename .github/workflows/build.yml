# Lints on Linux, and tests on Linux and Windows. For a tag such as v0.2.0, it also attaches both binaries to a release.
name: build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          # Built on Debian 12, so that the binary starts on distributions older than the runner's.
          - os: ubuntu-latest
            container: rust:1.95-bookworm
            binary: furyd
            asset: furyd-linux-x86_64
            rustflags: ""
          # With the C runtime linked in, the one file is all that a host needs.
          - os: windows-latest
            binary: furyd.exe
            asset: furyd.exe
            rustflags: -C target-feature=+crt-static
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 120
    env:
      RUSTFLAGS: ${{ matrix.rustflags }}
      BINARY: target/release/${{ matrix.binary }}
      ASSET: ${{ matrix.asset }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile minimal --component rustfmt,clippy && rustup default 1.95
      - if: runner.os == 'Linux'
        run: cargo fmt --check && cargo clippy --locked --all-targets -- -D warnings
      - run: cargo test --locked
      - run: cargo build --locked --release
      - run: '"$BINARY" demo && cp "$BINARY" "$ASSET"'
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.asset }}
          path: ${{ matrix.asset }}
          if-no-files-found: error

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: sha256sum furyd* > SHA256SUMS
      - run: gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --verify-tag --notes ""
      - run: gh release upload "$GITHUB_REF_NAME" --clobber furyd* SHA256SUMS
