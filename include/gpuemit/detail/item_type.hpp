// Describes a C++ type to the library, which refuses a buffer of another.
#pragma once

#include <type_traits>

#include "gpuemit/detail/abi/requests.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier): CUDA's types, whose headers are slow to compile.
struct __half;
struct __nv_bfloat16;
// NOLINTEND(bugprone-reserved-identifier)

namespace gpuemit {
inline namespace v2 {
namespace detail {

template <class T>
constexpr ItemType item_type_of() {
  static_assert(std::is_trivially_copyable_v<T>,
                "items are moved as bytes, so they must be trivially copyable");
  ItemKind kind = ItemKind::kRecord;
  if (std::is_integral_v<T> || std::is_enum_v<T>) kind = ItemKind::kInteger;
  if (std::is_floating_point_v<T>) kind = ItemKind::kReal;
  if (std::is_same_v<std::remove_cv_t<T>, __half>) kind = ItemKind::kFloat16;
  if (std::is_same_v<std::remove_cv_t<T>, __nv_bfloat16>) kind = ItemKind::kBFloat16;
  return {sizeof(T), alignof(T), kind};
}

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
