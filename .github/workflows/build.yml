# Tests Clove on each platform of platforms.json, and assembles a release from the jars that they build.
name: Build

on:
  pull_request:
  push:
    branches: [main]
    tags: [v*]

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.100"

jobs:
  list-platforms:
    runs-on: ubuntu-24.04
    outputs:
      platforms: ${{ steps.read.outputs.platforms }}
    steps:
      - uses: actions/checkout@v7
      - id: read
        run: echo "platforms=$(jq --compact-output . platforms.json)" >>"$GITHUB_OUTPUT"

  test:
    name: ${{ matrix.platform.name }}
    needs: list-platforms
    strategy:
      fail-fast: false
      matrix:
        platform: ${{ fromJSON(needs.list-platforms.outputs.platforms) }}
    runs-on: ${{ matrix.platform.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - run: ./dev test
      - run: ./dev demo
      - run: ./dev dist
      - uses: actions/upload-artifact@v7
        with:
          name: jar-${{ matrix.platform.name }}
          path: build/dist/clove-${{ matrix.platform.name }}-*.jar
          if-no-files-found: error

  assemble-release:
    needs: test
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: actions/download-artifact@v8
        with:
          pattern: jar-*
          merge-multiple: true
          path: build/native-jars
      - run: ./dev publish build/repository build/native-jars
        env:
          CLOVE_PROJECT_URL: ${{ github.server_url }}/${{ github.repository }}
          CLOVE_SIGNING_KEY: ${{ github.ref_type == 'tag' && secrets.CLOVE_SIGNING_KEY || '' }}
          CLOVE_SIGNING_PASSWORD: ${{ github.ref_type == 'tag' && secrets.CLOVE_SIGNING_PASSWORD || '' }}
      - uses: actions/upload-artifact@v7
        with:
          name: maven-central-bundle
          path: build/central/*.zip
          if-no-files-found: error
