#include "core/conditions/condition.hpp"

#include <algorithm>
#include <span>

#include "core/conditions/comparison.hpp"
#include "core/conditions/folding.hpp"
#include "core/conditions/value_set.hpp"

namespace gpuemit::core {
namespace {

Scalar scalar_of_column(const Buffer& column, const char* argument) {
  if (column.width() != 1) {
    refuse(argument, "has width ", column.width(),
           ", and must have width 1; gpuemit_buffer_field picks one scalar of each item");
  }
  return scalar_of(column.type());
}

}  // namespace

std::unique_ptr<Condition> Condition::compare(Buffer& column, gpuemit_comparison comparison,
                                              long double value) {
  return of({value_term(scalar_of_column(column, "column"), comparison, value), &column, &column});
}

std::unique_ptr<Condition> Condition::compare(Buffer& left, gpuemit_comparison comparison,
                                              Buffer& right) {
  const Scalar scalar = scalar_of_column(left, "left");
  right.require_same_shape("right", left, "left");
  return of({pair_term(scalar, comparison), &left, &right});
}

std::unique_ptr<Condition> Condition::among(Backend& backend, Buffer& column, const void* values,
                                            int64_t length) {
  const Scalar scalar = scalar_of_column(column, "column");
  require_between(length, 0, kMaxSetValues, "length");
  if (length > 0) require_pointer(values, "values");
  Node node{{}, &column, &column};
  node.term = ValueSet::term_for(backend, scalar, values, length, node.set);
  return of(std::move(node));
}

std::unique_ptr<Condition> Condition::among_bytes(Buffer& column, const void* bytes,
                                                  int64_t length) {
  Term term{};
  term.test = Test::kByteSet;
  term.scalar = scalar_of_column(column, "column");
  if (term.scalar.bytes != 1) refuse("column", "is of ", column.shape(), ", not of INT8 or UINT8");
  require_between(length, 0, kMaxItems, "length");
  if (length > 0) require_pointer(bytes, "bytes");
  for (const uint8_t byte : std::span(static_cast<const uint8_t*>(bytes), length)) {
    term.byte_set[byte / 32] |= 1U << (byte % 32);
  }
  return of({term, &column, &column});
}

std::unique_ptr<Condition> Condition::finite(Buffer& column) {
  return of({finite_term(scalar_of_column(column, "column")), &column, &column});
}

std::unique_ptr<Condition> Condition::changes(Buffer& column) {
  Term term = pair_term(scalar_of_column(column, "column"), GPUEMIT_NE);
  term.with_previous = true;
  return of({term, &column, &column});
}

std::unique_ptr<Condition> Condition::join(const Condition& left, const Condition& right,
                                           bool is_or) {
  const int32_t terms = left.written_terms_ + right.written_terms_;
  if (terms > kMaxTerms) {
    refuse("right", "would make ", terms, " terms with left, past the limit of ", kMaxTerms);
  }
  std::unique_ptr<Condition> joined = of(Node::join(left.root_, right.root_, is_or), terms);
  if (left.negation_ || right.negation_) {
    joined->negation_ = Node::join(left.negation(), right.negation(), !is_or);
  }
  joined->sources_ = left.sources_;
  joined->sources_.insert(joined->sources_.end(), right.sources_.begin(), right.sources_.end());
  return joined;
}

std::unique_ptr<Condition> Condition::negate(const Condition& operand) {
  std::unique_ptr<Condition> negated = of(operand.negation(), operand.written_terms_);
  if (operand.negation_) negated->negation_ = operand.root_;
  negated->sources_ = operand.sources_;
  return negated;
}

std::unique_ptr<Condition> Condition::unless_null(const Condition& test, Buffer& validity) {
  const std::unique_ptr<Condition> valid = compare(validity, GPUEMIT_NE, 0);
  std::unique_ptr<Condition> both = join(test, *valid, false);
  both->negation_ = Node::join(test.negation(), valid->root_, false);
  return both;
}

void Condition::depend_on(const Buffer& source, std::shared_ptr<const void> made) {
  sources_.push_back({source.id(), std::move(made)});
}

std::vector<Id> Condition::sources() const {
  std::vector<Id> ids;
  for (const Source& source : sources_) ids.push_back(source.id);
  for (const Buffer* column : columns_) {
    if (column->id() != 0) ids.push_back(column->id());
  }
  return ids;
}

Condition::Node Condition::negation() const {
  if (negation_) return *negation_;
  Node opposite = root_;
  opposite.negate();
  return opposite;
}

Condition::Node Condition::Node::join(const Node& left, const Node& right, bool is_or) {
  Node joined{.is_or = is_or};
  joined.add(left);
  joined.add(right);
  return std::move(joined.operands.size() == 1 ? joined.operands[0] : joined);
}

// De Morgan's laws take the negation down to the terms.
void Condition::Node::negate() {
  term.negated = !term.negated;
  is_or = !is_or;
  for (Node& operand : operands) operand.negate();
}

// The deepest operand stays first, which keeps the stack short. Others follow their own column.
void Condition::Node::add(const Node& operand) {
  if (!operand.is_term() && operand.is_or == is_or) {
    for (const Node& each : operand.operands) add(each);
    return;
  }
  const auto shares_column = [&](const Node& other) {
    return operand.left != nullptr && other.left == operand.left && other.right == operand.right;
  };
  for (Node& other : operands) {
    if (!operand.is_term() || !other.is_term() || !shares_column(other)) continue;
    if (const std::optional<Term> both = folded(other.term, operand.term, is_or)) {
      other.term = *both;
      return;
    }
  }
  const bool is_first = operands.empty();
  auto place = std::ranges::find_if(operands, shares_column);
  if (place != operands.end()) ++place;
  if (!is_first && operand.depth > operands[0].depth) place = operands.begin();
  operands.insert(place, operand);

  left = right = std::ranges::all_of(operands, shares_column) && operand.left == operand.right
                     ? operand.left
                     : nullptr;
  depth = 0;
  for (const Node& each : operands) depth = greater(depth, each.depth + (depth == 0 ? 0 : 1));
}

std::unique_ptr<Condition> Condition::of(Node root, int32_t written_terms) {
  return std::unique_ptr<Condition>(new Condition(std::move(root), written_terms));
}

Condition::Condition(Node root, int32_t written_terms)
    : root_(std::move(root)), written_terms_(written_terms) {
  list(root_);
}

int16_t Condition::index_of(Buffer* column) {
  auto known = std::find(columns_.begin(), columns_.end(), column);
  if (known == columns_.end()) known = columns_.insert(known, column);
  return static_cast<int16_t>(known - columns_.begin());
}

void Condition::list(const Node& node) {
  if (node.is_term()) {
    Term& term = terms_.emplace_back(node.term);
    term.left = index_of(node.left);
    term.right = index_of(node.right);
  }
  for (const Node& operand : node.operands) {
    list(operand);
    if (&operand == node.operands.data()) continue;
    Term& last = terms_.back();
    if (node.is_or) last.or_joins |= 1U << last.joins;
    ++last.joins;
  }
}

}  // namespace gpuemit::core
