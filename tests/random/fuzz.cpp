// libFuzzer's entry. A wrong result throws, which it takes for a crash.
#include "random/sequence.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  gpuemit::test::run_sequence(gpuemit::test::open_context("auto"), {data, size});
  return 0;
}
