// Conditions, kept as the terms that back ends evaluate.
#pragma once

#include <memory>
#include <vector>

#include "core/buffer.hpp"
#include "core/term.hpp"

namespace gpuemit::core {

class Condition : public Object {
 public:
  static constexpr const char* kKind = "condition";

  // A long double holds every int64_t, uint64_t and double exactly.
  static std::unique_ptr<Condition> compare(Buffer& column, gpuemit_comparison comparison,
                                            long double value);
  static std::unique_ptr<Condition> compare(Buffer& left, gpuemit_comparison comparison,
                                            Buffer& right);
  static std::unique_ptr<Condition> among_bytes(Buffer& column, const void* bytes, int64_t length);
  static std::unique_ptr<Condition> finite(Buffer& column);
  static std::unique_ptr<Condition> changes(Buffer& column);
  static std::unique_ptr<Condition> join(const Condition& left, const Condition& right, bool is_or);
  static std::unique_ptr<Condition> negate(const Condition& operand);

  // The terms' operands are indices into columns().
  [[nodiscard]] const std::vector<Term>& terms() const { return terms_; }
  [[nodiscard]] const std::vector<Buffer*>& columns() const { return columns_; }

 private:
  static std::unique_ptr<Condition> of_term(Term term, Buffer& left, Buffer& right);
  int16_t index_of(Buffer* column);
  void push(const Condition& operand);

  std::vector<Term> terms_;
  std::vector<Buffer*> columns_;
  int depth_ = 1;
};

}  // namespace gpuemit::core
