#include "arrow/export.hpp"

namespace gpuemit::arrow {
namespace {

// What one struct points to. A consumer may move a child out, so each has its own.
template <class Struct>
struct Node {
  explicit Node(size_t size) : children(size) {
    for (Owned<Struct>& child : children) addresses.push_back(&child.value);
  }

  template <class Whole>
  static void hand_over(std::unique_ptr<Whole> node, Struct& to) noexcept {
    to.n_children = std::ssize(node->addresses);
    to.children = node->addresses.data();
    to.dictionary = node->dictionary.value.release == nullptr ? nullptr : &node->dictionary.value;
    to.private_data = node.release();
    to.release = [](Struct* it) {
      delete static_cast<Whole*>(it->private_data);
      it->release = nullptr;
    };
  }

  std::vector<Owned<Struct>> children;
  std::vector<Struct*> addresses;
  Owned<Struct> dictionary;
};

struct SchemaNode : Node<ArrowSchema> {
  using Node::Node;
  std::shared_ptr<const Field> root;
};

struct ArrayNode : Node<ArrowArray> {
  using Node::Node;

  void add(const Bytes& bytes) {
    kept.push_back(bytes);
    buffers.push_back(bytes.get());
  }

  std::vector<Bytes> kept;
  std::vector<const void*> buffers;
  std::vector<int64_t> view_sizes;
};

void write_schema(const std::shared_ptr<const Field>& root, const Field& field, ArrowSchema& to) {
  auto node = std::make_unique<SchemaNode>(field.children.size());
  node->root = root;
  for (size_t i = 0; i < field.children.size(); ++i) {
    write_schema(root, field.children[i], node->children[i].value);
  }
  if (field.dictionary != nullptr) write_schema(root, *field.dictionary, node->dictionary.value);
  to.format = field.format.c_str();
  to.name = field.name ? field.name->c_str() : nullptr;
  to.metadata = field.metadata.empty() ? nullptr : field.metadata.data();
  to.flags = field.flags;
  SchemaNode::hand_over(std::move(node), to);
}

// In Arrow a child also has the rows that its parent skips.
void write_array(const Field& field, const Column& column, int64_t skipped, ArrowArray& to) {
  auto node = std::make_unique<ArrayNode>(field.children.size());
  node->buffers.reserve(1);  // So that its address is never null.
  if (field.has_validity()) node->add(column.validity);
  if (field.is_union()) node->add(column.values);
  if (field.has_offsets() || field.has_starts()) node->add(column.offsets);
  if (field.has_values() && !field.is_union()) node->add(column.values);
  if (field.layout == Layout::kView) {
    for (const Bytes& bytes : column.view_data->buffers) node->add(bytes);
    node->view_sizes.reserve(1);
    node->view_sizes.assign(column.view_data->sizes.begin(), column.view_data->sizes.end());
    node->buffers.push_back(node->view_sizes.data());
  }
  for (size_t i = 0; i < field.children.size(); ++i) {
    write_array(field.children[i], column.children[i],
                field.has_whole_children() ? 0 : column.first_item, node->children[i].value);
  }
  if (field.dictionary != nullptr) {
    write_array(*field.dictionary, *column.dictionary, 0, node->dictionary.value);
  }
  to.length = column.length + skipped;
  // Arrow's C++ library takes an empty array's values to be no bytes, whatever its offset.
  to.offset = to.length == 0 && !field.has_offsets() ? 0 : column.offset - skipped;
  to.null_count = field.layout == Layout::kNull ? to.length : column.null_count;
  to.n_buffers = std::ssize(node->buffers);
  to.buffers = node->buffers.data();
  ArrayNode::hand_over(std::move(node), to);
}

}  // namespace

void export_batch(const Batch& batch, ArrowSchema& schema, ArrowArray& array) {
  Owned<ArrowSchema> written;
  write_schema(batch.schema, *batch.schema, written.value);
  write_array(*batch.schema, batch.root, 0, array);
  move_struct(written.value, schema);
}

}  // namespace gpuemit::arrow
