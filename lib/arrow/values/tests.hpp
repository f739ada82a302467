// Conditions on the values of tables' columns. A null fails each, and also its negation.
//
// Those that core::Condition has too take any buffer, and pass one with no meaning on to it.
#pragma once

#include <string_view>

#include "core/conditions/condition.hpp"

namespace gpuemit::arrow {

using Test = std::unique_ptr<core::Condition>;

Test compare(core::Context& context, core::Buffer& column, gpuemit_comparison comparison,
             long double value);
Test compare(core::Context& context, core::Buffer& left, gpuemit_comparison comparison,
             core::Buffer& right);
Test among(core::Context& context, core::Buffer& column, const void* values, int64_t length);
Test among_bytes(core::Context& context, core::Buffer& column, const void* bytes, int64_t length);
Test finite(core::Context& context, core::Buffer& column);
Test changes(core::Context& context, core::Buffer& column);

Test compare_decimal(core::Context& context, core::Buffer& column, gpuemit_comparison comparison,
                     std::string_view value);
Test among_decimals(core::Context& context, core::Buffer& column, std::string_view values);
Test among_strings(core::Context& context, core::Buffer& column, const void* bytes,
                   const void* offsets, int64_t length);

}  // namespace gpuemit::arrow
