#!/usr/bin/env bash
# Checks that each block of code in the manual stands whole in a source that is compiled and tested.
# Blocks marked "arrow" need Arrow's own libraries, which the tests do without, and are left out.
set -euo pipefail
cd "$(dirname "$(realpath "$0")")/.."

# Indentation and empty lines do not count.
find examples tests/bench/gpu tests/install bindings/*/tests -type f \
  -regex '.*\.\(c\|h\|cu\|cuh\|cs\|f90\|java\|py\)' -exec cat {} + |
  sed 's/^ *//; /^$/d' |
  awk 'FILENAME == "-" { source[++lines] = $0; next }
    function is_in_source(first, k) {
      for (first = 0; first < lines; ++first) {
        for (k = 1; k <= size && source[first + k] "" == block[k]; ++k);
        if (k > size) return 1
      }
    }
    /^```/ {
      if (inside) ++blocks
      if (inside && !is_in_source()) { print FILENAME ":" opened ": no example has this block"; ++missing }
      inside = /^```(c|cpp|csharp|fortran|java|python)$/; opened = FNR; size = 0
      next
    }
    inside && NF { sub(/^ */, ""); block[++size] = $0 }
    END { exit missing || !blocks }' - README.md docs/*.md
