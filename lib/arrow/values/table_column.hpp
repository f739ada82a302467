// What the buffer of a table's column remembers: its nulls, and the type of its values.
#pragma once

#include "arrow/workspace.hpp"

namespace gpuemit::arrow {

// A column with no dictionary and no runs, as buffers that conditions can read.
class Flat {
 public:
  // `items`, unless it is null, is a buffer of the column's values.
  Flat(core::Backend& backend, const Field& of, Column contents, bool on_host,
       core::Buffer* items = nullptr);

  const Field& field;
  Column column;
  // A number's words, least significant first. Only a wide decimal has several.
  std::vector<core::Buffer*> words;
  std::unique_ptr<core::Buffer> validity;  // Null if no row is.

 private:
  std::vector<std::unique_ptr<core::Buffer>> made_;
};

class TableColumn final : public core::Meaning {
 public:
  TableColumn(const Field& of, Column contents, bool is_on_host)
      : field(of), column(std::move(contents)), on_host(is_on_host) {}

  // Null unless the buffer is a table's column.
  static TableColumn* of(const core::Buffer& buffer) {
    return static_cast<TableColumn*>(buffer.meaning.get());
  }

  [[nodiscard]] std::unique_ptr<Meaning> slice(int64_t first, int64_t length) const override;

  // `own` is the buffer that has this meaning. The first call decodes a dictionary, and waits.
  Flat& flat(core::Context& context, core::Buffer& own);
  // A graph may read a condition's mask after the condition has ended, so the column shares it.
  void share(std::shared_ptr<const Flat> mask);

  const Field& field;
  Column column;
  bool on_host;

 private:
  std::unique_ptr<Flat> flat_;
  std::vector<std::shared_ptr<const Flat>> masks_;
};

// Each row's entry of `entries`, which has one for each value of the column's dictionary or runs.
Column look_up(const Workspace& space, const Field& field, const Column& column,
               const Field& entries_field, const Column& entries);

// These give any buffer but a table's column back as it is.

struct NullableIntegers {
  core::Buffer& values;
  core::Buffer* validity;
};
// A column's values as indices, counts or offsets. One that does not hold integers is refused.
NullableIntegers nullable_integers(core::Context& context, core::Buffer& buffer,
                                   const char* argument);
// So is one with nulls.
core::Buffer& integers(core::Context& context, core::Buffer& buffer, const char* argument);
// As integers(), but a dictionary gives its codes.
core::Buffer& part_keys(core::Context& context, core::Buffer& buffer);

inline core::Buffer& integers(core::Context& context, gpuemit_buffer handle, const char* argument) {
  return integers(context, context.find<core::Buffer>(handle, argument), argument);
}

}  // namespace gpuemit::arrow
