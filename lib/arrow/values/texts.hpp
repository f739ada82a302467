// Tests of text and binary values. The host does them once, as a table never changes.
#pragma once

#include <span>
#include <string_view>

#include "arrow/workspace.hpp"

namespace gpuemit::arrow {

// The field of what these give: a column of booleans, with the nulls of the first that they test.
const Field& mask_field();

// Any value of a fixed size counts as its bytes. A dictionary's values are tested once each.
Column texts_among(const Workspace& space, const Field& field, const Column& column,
                   std::span<const std::string_view> values);

// These take no dictionaries or runs. Each row is compared with the one `lag` before it in `right`,
// and differs from a null, or from a row before the first.
struct TextColumn {
  const Field& field;
  const Column& column;
  bool on_host;
};
Column texts_differ(const Workspace& space, const TextColumn& left, const TextColumn& right,
                    int64_t lag);

}  // namespace gpuemit::arrow
