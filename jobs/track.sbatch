#!/usr/bin/env bash
# Tracks a run on two nodes, with one rank for each GPU. From the repository's root:
#   sbatch jobs/track.sbatch fields/*.h5 -o run.h5 --periodic xy
# Add your site's account, partition and modules: the MPI and HDF5 that built the tool.
# A job that runs out of time, is preempted or loses a node is queued again, and resumes.
#SBATCH --job-name=voroflip
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --time=01:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@180
set -euo pipefail

export SLURM_MPI_TYPE=${SLURM_MPI_TYPE:-pmix} # srun's own default cannot start Open MPI
export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK
# Every rank sees all the GPUs of its node, as NCCL needs, and takes that of its local rank.
srun --cpus-per-task="$SLURM_CPUS_PER_TASK" --kill-on-bad-exit \
    "${VOROFLIP:-build/voroflip}" track --device gpu --resume "$@" &
launcher=$!

# Slurm warns this script three minutes before the limit, and scancel passes that to the ranks.
out_of_time=false
trap 'out_of_time=true; scancel --signal=USR1 "$SLURM_JOB_ID"' USR1
status=0
wait "$launcher" || status=$?
if $out_of_time; then
    wait "$launcher" # the signal cut the first wait short; a failure ends the job here
    scontrol requeue "$SLURM_JOB_ID"
    exit 0
fi
exit "$status"
