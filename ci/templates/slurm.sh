#!/usr/bin/env bash
# fossilstat for Slurm: submits an array of shards, and a job that merges and gates them once all have finished.
#
#   slurm.sh SHARDS [SBATCH_OPTION...]
#
# Run it, from cron for a nightly, in a folder that the nodes share and that holds fossilstat-ci.sh, a fossilstat.toml
# and the built compiler. It takes the STATS_ variables of fossilstat-ci.sh, but keeps the run unless STATS_KEEP is false.
# The first night needs STATS_ACCEPT set to a reason.
set -euo pipefail

export STATS_SHARDS=${1:?usage: slurm.sh SHARDS [SBATCH_OPTION...]}
shift
export STATS_RUN=${STATS_RUN:-nightly-$(date -u +%Y%m%d-%H%M%S)}
export STATS_COMMIT=${STATS_COMMIT:-$(git rev-parse HEAD 2>/dev/null || true)}
export STATS_KEEP=${STATS_KEEP:-true}
export STATS_OUT=${STATS_OUT:-stats-out/$STATS_RUN}
export STATS_REPORT_URL=${STATS_REPORT_URL:-'../{run}/report.html'}
mkdir -p -- "$STATS_OUT"

shards=$(
  sbatch --parsable --export=ALL --job-name=stats-shard "--array=1-$STATS_SHARDS" --cpus-per-task=8 \
    "--output=$STATS_OUT/shard-%a.log" "$@" <<'JOB'
#!/bin/sh
exec ./fossilstat-ci.sh shard "$SLURM_ARRAY_TASK_ID" "$STATS_SHARDS" -j "$SLURM_CPUS_PER_TASK"
JOB
)

# After any end, so that a failed shard makes a failed job that names it. One at a time, as SQLite cannot share a
# file between hosts.
sbatch --export=ALL --job-name=stats-gate "--dependency=afterany:${shards%%;*},singleton" \
  "--output=$STATS_OUT/gate.log" "$@" <<'JOB'
#!/bin/sh
exec ./fossilstat-ci.sh judge "$STATS_SHARDS"
JOB
