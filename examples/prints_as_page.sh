#!/usr/bin/env bash
# Checks that a program prints what a page's "text" blocks show:  prints_as_page.sh PROGRAM PAGE
set -euo pipefail
"$1" | diff - <(awk '/^```/ { inside = /^```text$/; next } inside' "$2")
