#include "support/any_case.hpp"

#include "support/axis_case.hpp"
#include "support/compaction_case.hpp"
#include "support/emission_case.hpp"
#include "support/move_case.hpp"
#include "support/step_case.hpp"
#include "support/where_case.hpp"

namespace gpuemit::test {

void run_any_case(gpuemit_context context, Random& random) {
  const Shape shape = random.chance(0.04) ? records(kMaxNarrowBytes + 1 + random.below(100000))
                                          : random.pick(item_shapes());
  const int64_t length = draw_length(random, shape);
  switch (random.below(6)) {
    case 5:
      return run(context, draw_axis(random, random.pick(kAxisCalls), shape, length));
    case 4:
      return run(context, draw_step(random, random.pick(kSteps), {shape, shape}, length));
    case 0: {
      const auto operation = random.chance(0.5) ? Operation::kCompact : Operation::kPartition;
      CompactionCase test_case = draw_case(random, operation, {shape}, length);
      test_case.flags = random.pick(kFlagSets);
      if (operation == Operation::kCompact && (test_case.flags & GPUEMIT_APPEND) == 0 &&
          random.chance(0.3))
        test_case.in_place = InPlace::kAll;
      return run(context, test_case);
    }
    case 1: {
      EmissionCase test_case =
          draw_emission(random, random.pick(kEmitters), shape, Spread::kUpTo3, length);
      test_case.huge = 3;
      return run(context, test_case);
    }
    case 2:
      return run(context, draw_where(random, random.pick(kWriters), shape, length));
    default:
      return run(context, draw_move(random, random.pick(kMovers), shape, length));
  }
}

}  // namespace gpuemit::test
