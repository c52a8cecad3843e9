# fossilstat for GitHub Actions. Nightly runs of the default branch make the baseline and the history; pull requests
# are gated against it. Save this under .github/workflows, commit fossilstat-ci.sh and a fossilstat.toml at the top of
# the repository, and fill in the lines marked EDIT. To make the first baseline, start it by hand with a reason to
# accept. A night that finds no store fails, as the cache may have been evicted.
name: Shader statistics

on:
  pull_request:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      accept:
        description: A reason to accept this run as the baseline, whatever the gate finds
        required: false

permissions:
  contents: read

# One run at a time adds to the store.
concurrency: stats-${{ github.ref }}

env:
  STATS_RUN: run-${{ github.run_id }}
  STATS_COMMIT: ${{ github.sha }}
  STATS_BRANCH: main  # EDIT: the default branch, here and in the next line
  STATS_KEEP: ${{ github.ref == 'refs/heads/main' }}
  STATS_ACCEPT: ${{ inputs.accept }}
  STATS_COMPARE_URL: ${{ github.server_url }}/${{ github.repository }}/compare/{from}...{to}

jobs:
  # Built once, because merge refuses shards whose compilers differ.
  build:
    runs-on: ubuntu-latest
    container: ghcr.io/example/compiler-ci:latest  # EDIT, in each job: has fossilstat, the build's tools and the corpus
    steps:
      - uses: actions/checkout@v4
      - run: meson setup build && ninja -C build  # EDIT: builds the compiler that fossilstat.toml names
      - run: tar -cf build.tar build  # artifacts do not keep the permission to execute
      - uses: actions/upload-artifact@v4
        with:
          name: build
          path: build.tar
          retention-days: 1

  shard:
    needs: build
    runs-on: ubuntu-latest
    container: ghcr.io/example/compiler-ci:latest
    strategy:
      matrix:
        shard: [1, 2, 3, 4]  # as many as after `judge` below
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: build
      - run: tar -xf build.tar
      - run: ./fossilstat-ci.sh shard "$SHARD" "$SHARDS"
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: stats-out/shards/
          retention-days: 1

  gate:
    needs: shard
    runs-on: ubuntu-latest
    container: ghcr.io/example/compiler-ci:latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          merge-multiple: true
          path: stats-out/shards
      # A cache cannot be changed, so each night saves a new one and the prefix finds the latest.
      - uses: actions/cache/restore@v4
        with:
          path: stats-store
          key: stats-store-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: stats-store-
      - run: ./fossilstat-ci.sh judge 4
      - if: ${{ !cancelled() && env.STATS_KEEP == 'true' && hashFiles('stats-store/*') != '' }}
        uses: actions/cache/save@v4
        with:
          path: stats-store
          key: stats-store-${{ github.run_id }}-${{ github.run_attempt }}
      - if: ${{ !cancelled() && hashFiles('stats-out/gate.md') != '' }}
        run: cat stats-out/gate.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: shader-statistics
          path: |
            stats-out/*.html
            stats-out/gate.*
