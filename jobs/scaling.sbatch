#!/usr/bin/env bash
# Strong and weak scaling on GPUs, from one rank to all of the job's. From the repository's root:
#   sbatch --nodes=8 jobs/scaling.sbatch fine
# Add your site's account, partition and modules: the MPI that built the tool, and Matplotlib.
#SBATCH --job-name=voroflip-scaling
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --exclusive
#SBATCH --time=00:30:00
set -euo pipefail

export SLURM_MPI_TYPE=${SLURM_MPI_TYPE:-pmix} # srun's own default cannot start Open MPI
counts=()
for ((count = 1; count <= SLURM_JOB_NUM_NODES * SLURM_NTASKS_PER_NODE; count *= 2)); do
    counts+=("$count")
done
for kind in strong weak; do
    python3 jobs/scaling.py "$kind" "${1:-fine}" --tool "${VOROFLIP:-build/voroflip}" --device gpu \
        --launcher "srun --kill-on-bad-exit --nodes={nodes}" --node-ranks "$SLURM_NTASKS_PER_NODE" \
        --output "scaling-$SLURM_JOB_ID-$kind" --ranks "${counts[@]}"
done
