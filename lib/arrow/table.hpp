// What a table's handle names.
#pragma once

#include <map>

#include "arrow/column.hpp"
#include "core/context.hpp"

namespace gpuemit::arrow {

class Table final : public core::Object {
 public:
  static constexpr const char* kKind = "table";

  static core::Id add(core::Context& context, Batch batch);
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;
  // A producer's release callback may call the library, or wait for a thread that does.
  ~Table() override { context_.end_after_unlocking(held_); }

  [[nodiscard]] const std::shared_ptr<const Batch>& batch() const { return batch_; }

  // Makes each buffer that is wanted and that the column has, or after a failure none.
  void add_buffers(const char* name, gpuemit_buffer* values, gpuemit_buffer* validity,
                   gpuemit_buffer* offsets);

 private:
  Table(core::Context& context, Batch batch)
      : context_(context), batch_(std::make_shared<Batch>(std::move(batch))), held_{batch_} {}

  core::Context& context_;
  std::shared_ptr<const Batch> batch_;
  core::Context::Held held_;
  std::map<const Field*, Column> expanded_;  // The run-end encoded columns that have buffers.
};

}  // namespace gpuemit::arrow
