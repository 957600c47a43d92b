# Gates a kernel, in four shards. Include it in .gitlab-ci.yml, set the variable PERFRIG_REPOSITORY
# (a git URL), and have a job named "kernel" that leaves arch/x86/boot/bzImage as an artifact.
perfrig:build:
  stage: build
  image: debian:12
  script:
    - apt-get update && apt-get install -y git
    - git clone --depth 1 "$PERFRIG_REPOSITORY" perfrig-source
    - perfrig-source/ci/build perfrig
    - cp perfrig-source/build/bin/perfrig .
  artifacts:
    paths: [perfrig]

perfrig:run:
  stage: test
  image: debian:12
  needs: [kernel, "perfrig:build"]
  parallel: 4
  script:
    - apt-get update && apt-get install -y --no-install-recommends qemu-system-x86
    - >-
      ./perfrig run --kernel arch/x86/boot/bzImage --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL"
      --json "shard-$CI_NODE_INDEX.json"
  # The verdict is the merged one's.
  allow_failure:
    exit_codes: [1, 3]
  artifacts:
    when: always
    paths: [shard-*.json]

perfrig:verdict:
  stage: test
  image: debian:12
  needs: ["perfrig:build", "perfrig:run"]
  script:
    - ./perfrig merge shard-*.json --json results.json --junit results.xml --html report.html
  artifacts:
    when: always
    paths: [results.json, report.html]
    reports:
      junit: results.xml
