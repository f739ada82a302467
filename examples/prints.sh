#!/usr/bin/env bash
# Checks that a program succeeds and prints just these lines:  prints.sh PROGRAM LINE...
set -euo pipefail
"$1" | diff - <(printf '%s\n' "${@:2}")
