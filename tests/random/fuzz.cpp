// libFuzzer's entry. A wrong result throws, which it takes for a crash.
#include "random/sequence.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const gpuemit::test::Context context = gpuemit::test::open_context("auto");
  const int64_t chunk_bytes = size % 2 == 0 ? 0 : 300;
  gpuemit::test::must(gpuemit_context_set_option(context, GPUEMIT_OPTION_CHUNK_BYTES, chunk_bytes));
  gpuemit::test::run_sequence(context, {data, size});
  return 0;
}
