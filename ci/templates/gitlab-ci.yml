# fossilstat for GitLab CI. Scheduled pipelines of the default branch make the baseline and the history; merge requests
# are gated against it. Commit fossilstat-ci.sh and a fossilstat.toml at the top of the repository, and fill in the
# lines marked EDIT. To make the first baseline or to accept a regression, run the schedule once with the variable
# STATS_ACCEPT set to the reason. A night that finds no store fails, as the cache may have been evicted.

.stats:
  image: registry.example.com/compiler-ci:latest  # EDIT: has fossilstat, the build's tools and the corpus
  variables:
    STATS_RUN: pipeline-$CI_PIPELINE_ID
    STATS_COMMIT: $CI_COMMIT_SHA
    STATS_BRANCH: $CI_DEFAULT_BRANCH
    STATS_COMPARE_URL: $CI_PROJECT_URL/-/compare/{from}...{to}
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      variables:
        STATS_KEEP: "true"
        STATS_CACHE: pull-push
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      variables:
        STATS_KEEP: "false"
        STATS_CACHE: pull

# Built once, because merge refuses shards whose compilers differ.
stats-build:
  extends: .stats
  stage: build
  script:
    - meson setup build && ninja -C build  # EDIT: builds the compiler that fossilstat.toml names
  artifacts:
    paths: [build/]
    expire_in: 1 day

stats-shard:
  extends: .stats
  stage: test
  needs: [stats-build]
  parallel: 4  # the same number as after `judge` below
  script:
    - ./fossilstat-ci.sh shard "$CI_NODE_INDEX" "$CI_NODE_TOTAL"
  artifacts:
    paths: [stats-out/shards/]
    expire_in: 1 day

stats-gate:
  extends: .stats
  stage: test
  needs: [stats-shard]
  resource_group: stats-store
  # Runners must share their cache, and "Use separate caches for protected branches" must be off for merge requests to
  # see it. With a runner of your own, drop the cache and set STATS_STORE to a path on its disk.
  cache:
    key: stats-store
    paths: [stats-store/]
    policy: $STATS_CACHE
    when: always
  script:
    - ./fossilstat-ci.sh judge 4
  artifacts:
    when: always
    expose_as: Shader statistics
    paths: [stats-out/report.html, stats-out/dashboard.html, stats-out/gate.md]
    reports:
      junit: stats-out/gate.xml
