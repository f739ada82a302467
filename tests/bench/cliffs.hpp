// Families of cases that move about the same bytes in different shapes. A shape that is far slower
// than its family's median is a cliff.
#pragma once

#include "harness.hpp"

namespace gpuemit::bench {

// Times each shape on a device, where the CPU has one thread, and compares its results with those
// of several CPU threads. Most families have 2^power items.
void run_cliffs(Harness& harness, const char* device, int power);

}  // namespace gpuemit::bench
