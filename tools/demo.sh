#!/usr/bin/env bash
# Tells one optimisation's story on the samples, from the assembly to the commit message.
# usage: demo.sh BUILD_FOLDER
set -euo pipefail
cd "$1"
export PATH=$PWD:$PATH FOSSILSTAT_DB=demo.db
rm -f demo.db demo.db-shm demo.db-wal

step() {
  printf '\n$ %s\n' "$*"
  "$@"
}

step fossilstat run off samples --disable constant-exec
step fossilstat run on samples
step fossilstat diff off on --best Instrs --unified --ignore-registers
step fossilstat report off on --format commit
