#!/usr/bin/env bash
# Runs the probe on whole nodes, with a rank on each core. Load your modules, run ./build, and from this folder:
#
#   sbatch --partition NAME [--account NAME] [--nodes 4] probe.sbatch
#
#SBATCH --job-name=fabricast-probe
#SBATCH --nodes=2
#SBATCH --exclusive
#SBATCH --time=00:15:00
set -euo pipefail
if [[ ! -x probe ]]; then
  echo "There is no probe in $PWD. Run ./build in the kit's probe folder, and submit this script from there." >&2
  exit 2
fi

# Slurm's own count may be of hardware threads.
cores=$(lscpu --parse=socket,core | grep -v '^#' | sort -u | wc -l)
ranks_per_node=${SLURM_NTASKS_PER_NODE:-$cores}
output=probe-$SLURM_JOB_ID.csv

# Consecutive ranks fill one socket and then the next, as they do in Fabricast.
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 BLIS_NUM_THREADS=1
srun --ntasks=$((SLURM_JOB_NUM_NODES * ranks_per_node)) --ntasks-per-node="$ranks_per_node" \
  --distribution=block:block --cpu-bind=cores ./probe "$output"
echo "Take $PWD/$output back, and run: fabricast calibrate $output --platform MACHINE -o fitted.toml"
