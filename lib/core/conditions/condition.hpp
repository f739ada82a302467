// Conditions: a tree that is kept simple as it grows, and the terms that back ends evaluate.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/buffer.hpp"
#include "core/conditions/term.hpp"

namespace gpuemit::core {

class Condition final : public Object {
 public:
  static constexpr const char* kKind = "condition";

  // A long double holds every int64_t, uint64_t and double exactly.
  static std::unique_ptr<Condition> compare(Buffer& column, gpuemit_comparison comparison,
                                            long double value);
  static std::unique_ptr<Condition> compare(Buffer& left, gpuemit_comparison comparison,
                                            Buffer& right);
  static std::unique_ptr<Condition> among(Backend& backend, Buffer& column, const void* values,
                                          int64_t length);
  static std::unique_ptr<Condition> among_bytes(Buffer& column, const void* bytes, int64_t length);
  static std::unique_ptr<Condition> finite(Buffer& column);
  static std::unique_ptr<Condition> changes(Buffer& column);
  static std::unique_ptr<Condition> join(const Condition& left, const Condition& right, bool is_or);
  static std::unique_ptr<Condition> negate(const Condition& operand);
  // An item whose bit of `validity` is 0 fails the result, and also its negation.
  static std::unique_ptr<Condition> unless_null(const Condition& test, Buffer& validity);

  // For a condition that reads buffers with no handles, which were made from `source`.
  void depend_on(const Buffer& source, std::shared_ptr<const void> made = nullptr);
  // It must end when any of these buffers does.
  [[nodiscard]] std::vector<Id> sources() const;

  // The terms' operands are indices into columns(). Terms on one column lie side by side, as far
  // as the tree allows.
  [[nodiscard]] const std::vector<Term>& terms() const { return terms_; }
  [[nodiscard]] const std::vector<Buffer*>& columns() const { return columns_; }

 private:
  // A term, or two or more operands of one operator.
  struct Node {
    [[nodiscard]] bool is_term() const { return operands.empty(); }
    void add(const Node& operand);
    void negate();
    static Node join(const Node& left, const Node& right, bool is_or);

    Term term{};
    Buffer* left = nullptr;  // For an operator, the only column that it reads, if there is one.
    Buffer* right = nullptr;
    std::shared_ptr<const ValueSet> set{};
    std::vector<Node> operands{};
    bool is_or = false;
    int depth = 1;  // Of the stack that its results need.
  };

  struct Source {
    Id id;
    std::shared_ptr<const void> made;
  };

  Condition(Node root, int32_t written_terms);
  [[nodiscard]] Node negation() const;
  static std::unique_ptr<Condition> of(Node root, int32_t written_terms = 1);
  int16_t index_of(Buffer* column);
  void list(const Node& node);

  Node root_;
  std::optional<Node> negation_;  // Where nulls make it other than the root's opposite.
  std::vector<Source> sources_;
  int32_t written_terms_;  // Before any were folded, so that the limit is plain to see.
  std::vector<Term> terms_;
  std::vector<Buffer*> columns_;
};

}  // namespace gpuemit::core
