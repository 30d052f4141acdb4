#!/usr/bin/env bash
# Runs studies through a real Slurm, which it starts in a folder of its own on free loopback ports, and stops again.
# Usage: slurm_test.sh PROGRAM. The status is 77 if this computer cannot run it.
set -euo pipefail

program=$(realpath "$1")
PATH=$PATH:/usr/sbin
host=$(hostname -s)

skip() {
  echo "skipped: $1"
  exit 77
}

for tool in slurmctld slurmd sbatch squeue; do
  command -v "$tool" >/dev/null || skip "there is no $tool; see tests/packages.txt"
done
# The daemons ask for no credentials, and listen where the host's name leads.
[[ $(getent ahostsv4 "$(hostname)") == 127.* ]] || skip "the name of this computer does not lead to loopback"

folder=$(mktemp -d)
daemons=()
stop() {
  local status=$?
  trap - EXIT
  ((status == 0)) || tail -n 20 "$folder"/*.log "$folder"/work*/*.slurm/*.log || true
  if ((${#daemons[@]} > 0)); then
    timeout 10 scancel --user="$(id -un)" || true
    kill "${daemons[@]}" || true
    wait "${daemons[@]}" || true
  fi
  rm -rf "$folder"
  exit "$status"
}
trap stop EXIT

read -r controller_port node_port < <(python3 -c '
import socket
sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]
print(*(each.getsockname()[1] for each in sockets))')

unset "${!SLURM_@}" "${!SBATCH_@}" "${!SQUEUE_@}"
export SLURM_CONF=$folder/slurm.conf
mkdir "$folder/state" "$folder/spool"
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$controller_port
SlurmdPort=$node_port
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/controller.pid
SlurmdPidFile=$folder/node.pid
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=$host NodeAddr=127.0.0.1 CPUs=2 State=UNKNOWN
PartitionName=open Nodes=$host Default=YES State=UP
CONF

slurmctld -D >"$folder/controller.log" 2>&1 &
daemons+=($!)
slurmd -D -N "$host" >"$folder/node.log" 2>&1 &
daemons+=($!)

eventually() {
  for _ in {1..300}; do
    "$@" && return
    sleep 0.2
  done
  echo "gave up waiting for: $*"
  return 1
}
is_idle() { [[ $(sinfo --noheader --format=%T 2>&1) == idle ]]; }
is_queued() { [[ -n $(squeue --noheader) ]]; }
arrays_so_far() { squeue --noheader --states=all --format=%F | sort -u | wc -l; }
refused() {
  local status=0
  "${@:2}" 2>error.txt || status=$?
  [[ $status == 2 ]] && grep -q -- "$1" error.txt
}
eventually is_idle

# shellcheck disable=SC2016 # these must reach the program as they are
awkward='it'\''s $(touch ran) `touch ran` 100%j'
mkdir "$folder/work $awkward"
cd "$folder/work $awkward"
printf 'extends = "sdumont"\n' >"$awkward.toml"
study=(search fft --platform "$awkward.toml" --size 64 --ranks-per-node 2 --repeat seeds
  --vary 'nodes=1,2,4,9999' --vary "class=B710,X1120,$awkward"$'\n#SBATCH --hold\ntouch ran')

echo "The array gives what one computer gives, and users' text stays text"
"$program" "${study[@]}" -o local.csv >/dev/null
"$program" "${study[@]}" -o "$awkward.csv" --slurm --tasks 3 >/dev/null
cmp local.csv "$awkward.csv"
[[ $(grep -c ',ok,$' local.csv) == 6 && $(find . -name 'shard-*.csv' | wc -l) == 3 ]]
[[ -z $(find "$folder" -name ran) ]]

echo "A finished study submits nothing"
"$program" "${study[@]}" -o "$awkward.csv" --slurm --tasks 3 >/dev/null
[[ $(arrays_so_far) == 1 ]]

echo "After a kill, the same command waits for the same array"
held=("$program" "${study[@]}" -o held.csv --slurm --tasks 2 --sbatch=--hold)
"${held[@]}" >/dev/null &
eventually is_queued
kill -KILL $!
wait $! || true
"${held[@]}" >/dev/null &
sleep 1
scontrol release "$(squeue --noheader --format=%F | sort -u)"
wait $!
cmp local.csv held.csv
[[ $(arrays_so_far) == 2 ]]

echo "A cancelled array is reported, and the next command submits it again"
"$program" "${study[@]}" -o cancelled.csv --slurm --tasks 1 --sbatch=--hold 2>error.txt &
eventually is_queued
scancel --user="$(id -un)"
status=0
wait $! || status=$?
[[ $status == 1 && ! -e cancelled.csv ]]
grep -q "12 points unfinished" error.txt
"$program" "${study[@]}" -o cancelled.csv --slurm --tasks 1 >/dev/null
cmp local.csv cancelled.csv

echo "Slurm's refusal is passed on"
refused "invalid partition" "$program" "${study[@]}" -o refused.csv --slurm --sbatch=--partition=none
