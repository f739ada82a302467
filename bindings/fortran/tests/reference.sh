#!/usr/bin/env bash
# Checks that the reference names each public procedure, and each of its arguments on the same line:
#   reference.sh SOURCES PAGE
set -euo pipefail

# Each line is a procedure's heading, under the name by which programs call it.
headings=$(cat "$1"/gpuemit_{axes,compaction,conditional_writes,contexts,emission,kernels,moves,parts}.f90 \
  "$1"/{buffer_*.inc,register.inc.in,transfers.inc.in,stand_ins/subroutines.inc.in} |
  sed -z 's/&\n//g' | sed -E 's/_@[a-z]+@//; s/subroutine ([a-z]+_into|[a-z]+)(_one|_columns)?\(/subroutine \1(/' |
  sed -nE 's/^[^!]*(subroutine|function) ([a-z_]+)\(([^)]*)\).*/\2 \3/p' | tr -d ,)
private='adopt|among_.*|at_least|at_most|axis_of|c_text|compared|copy_in|copy_out|create_copy|equal|greater'
private+='|less|memory_flags|misfits|set_stream_.*|trim_memory|undivided|unequal|unlike'

[[ $(wc -l <<<"$headings") -gt 80 ]]
while read -r name arguments; do
  [[ ! $name =~ ^($private)$ ]] || continue
  rows=$(grep -E "(^|[% ]|gpuemit_)$name\(" "$2") || rows=
  for word in "$name(" $arguments; do
    [[ $word =~ ^(self|stat|errmsg)$ || $rows == *"$word"* ]] || {
      echo "The reference lacks $word, of $name."
      exit 1
    }
  done
done <<<"$headings"
