#!/usr/bin/env bash
# Describes this node and its cluster in one archive for `fabricast import`. It needs no root and changes nothing.
# Run it on a compute node of each class, in a job that has the whole node:
#
#   srun --nodes 1 --exclusive --partition NAME [--gpus-per-node N] bash gather.sh [FOLDER]
set -u
export LC_ALL=C
PATH=$PATH:/usr/sbin:/sbin
shopt -s nullglob

sys=${FABRICAST_SYS:-/sys}
proc=${FABRICAST_PROC:-/proc}
host=${SLURMD_NODENAME:-$(uname -n)}
host=${host%%.*}
archive=${1:-.}/fabricast-$host.tar.gz
work=$(mktemp -d) || exit 1
trap 'rm -rf "$work"' EXIT

# keep FILE MARK COMMAND...: saves the command's output, if it succeeds in time and has a line that matches MARK.
keep() {
  local file=$work/$1 mark=$2
  shift 2
  if command -v "$1" >/dev/null && timeout 120 "$@" >"$file" 2>/dev/null && grep -Eq "$mark" "$file"; then
    echo "  $*"
  else
    rm -f "$file"
    return 1
  fi
}

value() { cat "$@" 2>/dev/null; }
distinct() { value /dev/null "$@" | sort -u | wc -l; }

# Packages are counted from 0, whatever their ids.
socket_of() {
  local first_cpu package
  first_cpu=$(value "$1/local_cpulist")
  package=$(value "$sys/devices/system/cpu/cpu${first_cpu%%[-,]*}/topology/physical_package_id")
  value /dev/null "$sys"/devices/system/cpu/cpu[0-9]*/topology/physical_package_id | sort -nu |
    awk -v package="${package:-0}" '$1 < package { below++ } END { print below + 0 }'
}

describe_devices() {
  local device class vendor model rdma
  for device in "$sys"/bus/pci/devices/*; do
    class=$(value "$device/class")
    [[ $class =~ ^0x(02|03|0c06|12) ]] || continue
    vendor=$(value "$device/vendor")
    model=$(value "$device/device")
    rdma=("$device"/infiniband/*)
    echo "pci $(readlink -f "$device" | sed 's|.*/devices/||') $class ${vendor#0x}:${model#0x}" \
      "$(value "$device/numa_node" || echo 0) $(socket_of "$device") ${rdma[*]##*/}"
  done
}

describe_node() {
  local cpus=("$sys"/devices/system/cpu/cpu[0-9]*/topology)
  echo "fabricast-gather 1"
  echo "host $host"
  sed -n 's/^model name[[:space:]]*: */cpu-model /p' "$proc/cpuinfo" | head -n 1
  # On some nodes this total includes the GPUs' memory, which lstopo tells apart.
  [[ -e $work/lstopo.xml ]] || sed -n 's/^MemTotal: *\([0-9]*\).*/memory-kib \1/p' "$proc/meminfo"
  echo "sockets $(distinct "${cpus[@]/%//physical_package_id}")"
  echo "cores $(distinct "${cpus[@]/%//thread_siblings_list}")"
  echo "threads $((${#cpus[@]} > 0 ? ${#cpus[@]} : $(getconf _NPROCESSORS_ONLN)))"
  value /dev/null "$proc"/driver/nvidia/gpus/*/information | sed -n 's/^Model:[[:space:]]*/gpu-model /p' | head -n 1
  describe_devices
  echo end
}

# In the form of ibstatus.
describe_ports() {
  local port device
  for port in "$sys"/class/infiniband/*/ports/*; do
    device=${port%/ports/*}
    echo "Infiniband device '${device##*/}' port ${port##*/} status:"
    echo "  state: $(value "$port/state")"
    echo "  rate: $(value "$port/rate")"
    echo "  link_layer: $(value "$port/link_layer")"
  done
}

echo "Gathering on $host:"
[[ -n ${SLURM_JOB_ID:-}${PBS_JOBID:-}${LSB_JOBID:-} ]] ||
  echo "This is not a job. If $host is a login node, run the script on a compute node instead." >&2

keep lstopo.xml '<topology' lstopo-no-graphics --whole-system --of xml ||
  keep lstopo.xml '<topology' lstopo --whole-system --of xml
describe_node >"$work/node.txt" && echo "  $sys and $proc"
keep gpu-matrix.txt '^GPU0' nvidia-smi topo -m
if ! keep ports.txt 'State: Active' ibstat; then
  describe_ports >"$work/ports.txt"
  grep -q ACTIVE "$work/ports.txt" || rm "$work/ports.txt"
fi
keep slurm-nodes.txt NodeName= scontrol show nodes --oneliner ||
  keep slurm-nodes.txt NODELIST sinfo --Node --format '%N %P %c %z %m %G'
keep slurm-topology.txt '(Switch|Block)Name=' scontrol show topology

tar -czf "$archive" -C "$work" . || exit 1
cat <<MESSAGE
Wrote $archive

The cables and routes of an InfiniBand fabric need privileges. Ask an administrator for:

  ibnetdiscover > fabric.txt
  dump_fts > tables.txt

Then, with the archives of all classes:

  fabricast import fabricast-*.tar.gz [fabric.txt tables.txt] -o machine.toml
MESSAGE
