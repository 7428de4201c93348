#!/bin/bash
#SBATCH --job-name=fewfold-compare
#SBATCH --output=compare-%j.log
#SBATCH --kill-on-invalid-dep=yes
set -euo pipefail

exec ${FEWFOLD:-npx --no fewfold} compare --json --threads "${SLURM_CPUS_PER_TASK:-1}" "$@" >"compare-$SLURM_JOB_ID.json"
