metadata:
  format: Lava-Test Test Definition 1.0
  name: perfrig
  description: Validates perf_event, the PMU and perf on the device, one LAVA test case for each case.
  scope:
    - functional

params:
  # A static perfrig for the device: put it into the root file system with an overlay.
  PERFRIG: perfrig
  # Words for `perfrig run`, such as "--on kernel --require pmu.instructions".
  OPTIONS: ""

run:
  steps:
    - set -f
    - rm -f results.tap
    - verdict=pass
    - '"$PERFRIG" run $OPTIONS --ktap results.tap --json results.json || verdict=fail'
    # A case's line is "    ok 3 maps.merge_in/core # SKIP cause". LAVA's names take no slash.
    - >-
      awk '/^    (not )?ok / {
      failed = $1 == "not"; name = $(3 + failed); sub("/", "-", name);
      print name, failed ? "fail" : /# (SKIP|XFAIL)/ ? "skip" : "pass" }' results.tap |
      while read -r name result; do lava-test-case "$name" --result "$result"; done
    - lava-test-case verdict --result "$verdict"
