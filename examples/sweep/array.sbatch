#!/bin/sh
# One part of a sweep per task of a Slurm array. A task that is requeued resumes.
# Usage: sbatch [--array=1-N] array.sbatch CONFIG DIR
#SBATCH --job-name=lidkit-sweep
#SBATCH --array=1-8
#SBATCH --cpus-per-task=4
#SBATCH --mem=8G
#SBATCH --time=01:00:00
set -eu

exec lidkit run "$1" --out "$2/part-$SLURM_ARRAY_TASK_ID" \
    --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_MAX" --threads "$SLURM_CPUS_PER_TASK"
