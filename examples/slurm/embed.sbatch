#!/bin/bash
#SBATCH --job-name=fewfold-embed
#SBATCH --output=embed-%A-%a.log
#SBATCH --open-mode=append
#SBATCH --requeue
set -euo pipefail

# An argument, since SLURM_ARRAY_TASK_COUNT would change if only some tasks were submitted again.
shards=$1
exec ${FEWFOLD:-npx --no fewfold} embed --shard "$SLURM_ARRAY_TASK_ID/$shards" --threads "${SLURM_CPUS_PER_TASK:-1}"
