#!/bin/sh
# Runs `atomscope sweep` as a Slurm job array. Its arguments are the sweep's:
#
#     sbatch --array=1-16 sweep.sbatch photos --vary k=2,4,8 --seeds 8 --out grid
#
# The array must be 1-N, with no gaps. ATOMSCOPE names the program if it is not on the PATH.
#SBATCH --job-name=atomscope
#SBATCH --array=1-8
#SBATCH --cpus-per-task=1
#SBATCH --time=01:00:00

exec "${ATOMSCOPE:-atomscope}" sweep "$@" \
    --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_MAX" --threads "${SLURM_CPUS_PER_TASK:-1}"
