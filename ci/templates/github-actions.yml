# Gates perf in a Linux tree. Copy it to .github/workflows/perfrig.yml, set the repository variable
# PERFRIG_REPOSITORY (as owner/name), and commit a baseline as perfrig-baseline.yaml.
name: perfrig
on:
  pull_request:
  push:
permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.PERFRIG_REPOSITORY }}
          path: perfrig
      - uses: actions/cache@v4
        with:
          path: ~/.cache/ccache
          key: perfrig-${{ github.run_id }}
          restore-keys: perfrig-
      - name: Build perf
        run: |
          sudo apt-get update
          sudo apt-get install -y bison flex libdw-dev libelf-dev libtraceevent-dev libzstd-dev
          make -C tools/perf
      - name: Run the gate
        run: >-
          perfrig/ci/perfrig run --on perf --perf tools/perf/perf --baseline perfrig-baseline.yaml
          --json results.json --junit results.xml --html report.html
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: perfrig
          path: |
            results.*
            report.html
            perfrig-out
