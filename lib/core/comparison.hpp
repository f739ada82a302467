// Turns exact comparisons into tests on raw bits. The terms' operands are left to the caller.
#pragma once

#include "core/term.hpp"

namespace gpuemit::core {

Term value_term(Scalar scalar, gpuemit_comparison comparison, long double value);
Term pair_term(Scalar scalar, gpuemit_comparison comparison);
Term finite_term(Scalar scalar);

}  // namespace gpuemit::core
