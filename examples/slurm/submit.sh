#!/bin/bash
# Queues a job array that fills the cache, and then a comparison that reads it.
set -euo pipefail

if [[ ! ${1:-} =~ ^[1-9][0-9]*$ || -z ${FEWFOLD_CACHE_DIR:-} ]]; then
  echo "Usage: FEWFOLD_CACHE_DIR=SHARED_FOLDER $0 SHARDS [FLAGS OF COMPARE]" >&2
  exit 2
fi
shards=$1
shift
here=$(dirname "$0")

# --parsable prints ID, or ID;CLUSTER.
array=$(sbatch --parsable --array="1-$shards" "$here/embed.sbatch" "$shards" | cut -d';' -f1)
last=$(sbatch --parsable --dependency="afterok:$array" "$here/compare.sbatch" "$@" | cut -d';' -f1)
echo "Job $array embeds. Job $last then writes compare-$last.json."
