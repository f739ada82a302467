// A schema: what Arrow says of a column, and how its type lies in memory.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "arrow/c_data.hpp"
#include "core/error.hpp"

namespace gpuemit::arrow {

// A table's own columns are the first level.
constexpr int kMaxLevels = 64;

enum class Layout : uint8_t {
  kNull,
  kFixed,
  kView,
  kBinary,
  kList,
  kListView,
  kFixedList,
  kStruct,
  kSparseUnion,
  kDenseUnion,
  kRuns,
};

// How values compare. A time is a count of its unit, and text includes binaries.
enum class Kind : uint8_t { kOther, kNumber, kDecimal, kTime, kText };

struct Shape {
  gpuemit_type type = GPUEMIT_UINT8;
  int64_t width = 1;
};

struct Field {
  [[nodiscard]] bool is_union() const {
    return layout == Layout::kSparseUnion || layout == Layout::kDenseUnion;
  }
  [[nodiscard]] bool has_validity() const {
    return layout != Layout::kNull && layout != Layout::kRuns && !is_union();
  }
  // One more than there are rows.
  [[nodiscard]] bool has_offsets() const {
    return layout == Layout::kBinary || layout == Layout::kList;
  }
  // An offset for each row, into a child.
  [[nodiscard]] bool has_starts() const {
    return layout == Layout::kListView || layout == Layout::kDenseUnion;
  }
  // A union's are its type ids, and a list view's are its sizes.
  [[nodiscard]] bool has_values() const {
    return layout == Layout::kFixed || layout == Layout::kView || layout == Layout::kBinary ||
           layout == Layout::kListView || is_union();
  }
  // Whether any row may refer to any part of the children.
  [[nodiscard]] bool has_whole_children() const { return has_starts() || layout == Layout::kRuns; }
  // The field of the values that a dictionary or runs stand for.
  [[nodiscard]] const Field& decoded() const {
    if (dictionary != nullptr) return dictionary->decoded();
    return layout == Layout::kRuns ? children[1].decoded() : *this;
  }

  // Such as `column "address.zip"`.
  [[nodiscard]] std::string subject() const {
    return is_root ? "the record batch" : core::text("column \"", path, "\"");
  }
  template <class... Parts>
  [[noreturn]] void fail(gpuemit_status status, const char* argument, const Parts&... cause) const {
    throw core::Error(status, core::text(argument, ": ", subject(), " ", cause...));
  }

  std::string format;
  std::optional<std::string> name;
  std::string metadata;  // As Arrow encodes it; empty if there is none.
  int64_t flags = 0;
  std::vector<Field> children;
  std::unique_ptr<Field> dictionary;

  bool is_root = false;
  std::string path;
  Layout layout = Layout::kFixed;
  Kind kind = Kind::kOther;
  int32_t scale = 0;             // Of a decimal.
  std::vector<int8_t> type_ids;  // Of a union's children.
  Shape values;
  Shape offsets{GPUEMIT_INT32};
  // Above or below 1 for a fixed-size list, and for a fixed-size binary that no item can hold.
  int64_t items_per_row = 1;
};

// Copies the schema of a record batch, and leaves it the caller's.
std::shared_ptr<const Field> import_schema(const ArrowSchema& schema);

}  // namespace gpuemit::arrow
