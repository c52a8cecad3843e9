#!/usr/bin/env bash
# The steps of a sharded fossilstat job, for any CI service. The corpus, the compiler and the policy come from
# fossilstat.toml, and further options go to `fossilstat run`.
#
#   fossilstat-ci.sh shard I N [OPTION...]    replay shard I of N into $STATS_OUT/shards
#   fossilstat-ci.sh judge N                  merge the N shards, gate the run, and write the reports
#   fossilstat-ci.sh parallel N [OPTION...]   both, with the shards under GNU parallel
#
#   STATS_RUN          the run's name, unique to this job (required)
#   STATS_COMMIT       the compiler's commit
#   STATS_BRANCH       the branch whose latest passing run is the baseline (main)
#   STATS_KEEP         true to keep this run as part of that branch, as a nightly does (false)
#   STATS_ACCEPT       a reason to let this run pass whatever the gate finds. The first night needs one.
#   STATS_STORE        the database that is kept between jobs (stats-store/fossilstat.db)
#   STATS_DAYS         how long it keeps a run (365)
#   STATS_OUT          where the shards and reports go (stats-out)
#   STATS_REPORT_URL   for the dashboard: history's --report-url
#   STATS_COMPARE_URL  for the dashboard: history's --compare-url
#   STATS_PROGRAM      the program (fossilstat)
#
# The exit status is 0 when the gate passes, 1 when it fails, and 2 when the job could not be done.
set -Eeuo pipefail
trap 'exit 2' ERR

name=${STATS_RUN:-}
branch=${STATS_BRANCH:-main}
keep=${STATS_KEEP:-false}
store=${STATS_STORE:-stats-store/fossilstat.db}
out=${STATS_OUT:-stats-out}
program=${STATS_PROGRAM:-fossilstat}

refuse() {
  printf 'fossilstat-ci.sh: %s\n' "$1" >&2
  exit 2
}

need_number() {
  [[ $1 =~ ^[1-9][0-9]*$ ]] || refuse "'$1' is no shard number; they count from 1"
}

# Status 1 is a pipeline that crashed or failed. It is stored, and whether it is news is for the gate to say.
unless_broken() {
  "$@" || [ $? -eq 1 ] || exit 2
}

shard() {
  local index=${1:-} count=${2:-}
  need_number "$index"
  need_number "$count"
  shift 2
  local file=$out/shards/$index-of-$count.db tags=()
  if [ -n "${STATS_COMMIT:-}" ]; then tags+=("--commit=$STATS_COMMIT"); fi
  if [ "$keep" = true ]; then tags+=("--branch=$branch"); fi
  mkdir -p -- "$out/shards"
  rm -f -- "$file" "$file-wal" "$file-shm"
  unless_broken "$program" run --no-build "--db=$file" "--shard=$index/$count" "${tags[@]}" "$@" -- "$name"
}

judge() {
  local count=${1:-} index status=0 files=() options=()
  need_number "$count"
  for ((index = 1; index <= count; index++)); do files+=("$out/shards/$index-of-$count.db"); done
  rm -f -- "$out/gate.xml" "$out/gate.md" "$out/report.html" "$out/dashboard.html"
  if [ ! -s "$store" ] && { [ "$keep" != true ] || [ -z "${STATS_ACCEPT:-}" ]; }; then
    refuse "there is no store $store, so no baseline. If the history was lost, restore it. To start one, run a night \
with STATS_KEEP=true and STATS_ACCEPT='first night'."
  fi
  mkdir -p -- "$out" "$(dirname -- "$store")"
  unless_broken "$program" merge "--db=$store" --force -- "$name" "${files[@]}"

  # No --first-passes: a store that the service evicted would look like a first night.
  if [ "$keep" = true ]; then options+=(--drift); fi
  if [ -n "${STATS_ACCEPT:-}" ]; then options+=("--accept=$STATS_ACCEPT"); fi
  "$program" gate "--db=$store" "--junit=$out/gate.xml" "--markdown=$out/gate.md" "--html=$out/report.html" \
    "${options[@]}" -- "passed:$branch" "$name" || status=$?

  if [ "$keep" != true ]; then
    "$program" rm "--db=$store" -- "$name"
  else
    "$program" rm "--db=$store" "--older-than=${STATS_DAYS:-365}d"
  fi
  if [ "$status" -le 1 ]; then
    "$program" history "--db=$store" "--branch=$branch" "--html=$out/dashboard.html" \
      ${STATS_REPORT_URL:+"--report-url=$STATS_REPORT_URL"} ${STATS_COMPARE_URL:+"--compare-url=$STATS_COMPARE_URL"}
  fi
  exit "$status"
}

shards_in_parallel() {
  local count=${1:-}
  need_number "$count"
  shift
  # parallel would fill in a {} within an option, so its placeholder is one that no option holds.
  seq "$count" | parallel --quote --halt soon,fail=1 -I '<shard>' --plain \
    bash "$0" shard '<shard>' "$count" "$@" || exit 2
  judge "$count"
}

[ -n "$name" ] || refuse "set STATS_RUN to a name for this run"
[[ $keep =~ ^(true|false)$ ]] || refuse "STATS_KEEP is true or false, not '$keep'"
case ${1:-} in
  shard) shard "${@:2}" ;;
  judge) judge "${@:2}" ;;
  parallel) shards_in_parallel "${@:2}" ;;
  *) refuse "the steps are 'shard I N', 'judge N' and 'parallel N'" ;;
esac
