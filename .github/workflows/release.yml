name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  package:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    # The oldest system that is supported, so that the tarball runs on the newer ones.
    container: debian:12
    timeout-minutes: 45
    steps:
      - run: apt-get update -qq && apt-get install -y -qq --no-install-recommends ca-certificates git make
      - uses: actions/checkout@v4
      - run: make test package && scripts/test-package.sh
      - uses: actions/upload-artifact@v4
        with:
          name: package-${{ matrix.runner }}
          path: |
            build/package/*.tar.gz
            build/package/*.deb

  publish:
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum ./*.tar.gz ./*.deb >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes ./*.tar.gz ./*.deb SHA256SUMS
