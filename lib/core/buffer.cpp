#include "core/buffer.hpp"

#include "core/bits.hpp"

namespace gpuemit::core {
namespace {

int64_t item_bits_of(gpuemit_type type, int64_t width) {
  require_type(type);
  if (type == GPUEMIT_BIT) {
    if (width != 1) refuse("width", "is ", width, ", and must be 1 for BIT");
    return 1;
  }
  const int64_t scalar_bytes = scalar_of(type).bytes;
  if (width < 1 || width > kMaxItemBytes / scalar_bytes) {
    refuse("width", "is ", width, ", and an item must have from 1 scalar to ", kMaxItemBytes,
           " bytes");
  }
  return 8 * scalar_bytes * width;
}

int64_t bytes_of(int64_t capacity, int64_t item_bits, gpuemit_status if_too_large) {
  require_between(capacity, 0, kMaxItems, "capacity");
  if (capacity > kMaxBytes * 8 / item_bits) {
    throw Error(if_too_large, text("capacity: ", capacity, " items are more than memory can hold"));
  }
  return bytes_for_bits(capacity * item_bits);
}

}  // namespace

void require_type(gpuemit_type type) {
  if (type < GPUEMIT_BIT || type > GPUEMIT_BFLOAT16) {
    refuse("type", static_cast<int32_t>(type), " is not a gpuemit_type");
  }
}

bool overlap(const Buffer& left, const Buffer& right) {
  const Extent one = left.extent();
  const Extent other = right.extent();
  return greater(one.begin, other.begin) < lesser(one.end, other.end) ||
         &left.length() == &right.length();
}

Buffer::Buffer(std::shared_ptr<Storage> storage, gpuemit_type type, int64_t width)
    : storage_(std::move(storage)),
      type_(type),
      width_(width),
      stride_bits_(item_bits_of(type, width)) {}

Buffer::~Buffer() {
  if (length_ != nullptr && length_->sink != nullptr && !is_field()) length_->sink->release();
}

std::unique_ptr<Buffer> Buffer::create(Backend& backend, gpuemit_type type, int64_t width,
                                       int64_t capacity) {
  std::unique_ptr<Buffer> buffer(new Buffer(nullptr, type, width));
  const int64_t bytes = bytes_of(capacity, buffer->stride_bits_, GPUEMIT_OUT_OF_MEMORY);
  buffer->whole_ = true;
  buffer->storage_ = std::make_shared<Storage>(backend, bytes);
  // Writing bits reads the bytes that they share.
  if (type == GPUEMIT_BIT) buffer->storage_->define_up_to(bytes);
  buffer->length_ = std::make_shared<Length>(backend, 0, capacity);
  return buffer;
}

std::unique_ptr<Buffer> Buffer::adopt(Backend& backend, void* data, gpuemit_type type,
                                      int64_t width, int64_t length, int64_t capacity,
                                      int32_t flags) {
  require_known_flags(
      flags, GPUEMIT_READ_ONLY | GPUEMIT_PIN | GPUEMIT_DEVICE_ONLY | GPUEMIT_STREAM_ORDERED);
  std::unique_ptr<Buffer> buffer(new Buffer(nullptr, type, width));
  const int64_t bytes = bytes_of(capacity, buffer->stride_bits_, GPUEMIT_INVALID_ARGUMENT);
  require_between(length, 0, capacity, "length");
  if (capacity > 0) require_pointer(data, "data");
  const auto alignment = greater<uintptr_t>(scalar_of(type).bytes, 1);
  if (reinterpret_cast<uintptr_t>(data) % alignment != 0) {
    refuse("data", "is not aligned to ", alignment, " bytes, as ", name_of(type), " needs");
  }
  buffer->whole_ = true;
  buffer->read_only_ = (flags & GPUEMIT_READ_ONLY) != 0;
  buffer->storage_ =
      std::make_shared<Storage>(backend, static_cast<std::byte*>(data), bytes, flags);
  buffer->length_ = std::make_shared<Length>(backend, length, capacity);
  return buffer;
}

std::unique_ptr<Buffer> Buffer::borrow(Backend& backend, std::byte* data, Placement placement,
                                       gpuemit_type type, int64_t width, int64_t first,
                                       int64_t capacity, bool is_output) {
  std::unique_ptr<Buffer> buffer(new Buffer(nullptr, type, width));
  buffer->offset_bits_ = first * buffer->stride_bits_;
  buffer->read_only_ = !is_output;
  buffer->storage_ = std::make_shared<Storage>(backend, data, buffer->bytes_for(first + capacity),
                                               capacity > 0 ? placement : Placement{});
  buffer->length_ = std::make_shared<Length>(backend, is_output ? 0 : capacity, capacity);
  return buffer;
}

std::unique_ptr<Buffer> Buffer::slice(int64_t first, int64_t length) const {
  require_not_field(Argument::kBuffer);
  require_between(first, 0, capacity(), "first");
  require_between(length, 0, capacity() - first, "length");
  before_length_rises(first + length);
  std::unique_ptr<Buffer> window(new Buffer(storage_, type_, width_));
  window->offset_bits_ = offset_bits_ + first * stride_bits_;
  window->read_only_ = read_only_;
  window->length_ = std::make_shared<Length>(storage_->backend(), length, length);
  if (length_->view == nullptr) {
    length_->view = std::make_unique<View>(*length_);
    length_->view->set_suspect(!length_->host_knows_length);
    length_->view->note_written();
  }
  window->length_->view = std::make_unique<View>(*window->length_, *length_->view,
                                                 window->offset_bits_, length * stride_bits_);
  if (meaning != nullptr) window->meaning = meaning->slice(first, length);
  return window;
}

std::unique_ptr<Buffer> Buffer::field(int64_t byte_offset, gpuemit_type type) const {
  require_not_field(Argument::kBuffer);
  if (type_ == GPUEMIT_BIT) refuse("buffer", "is of BIT, whose items have no fields");
  require_type(type);
  if (type == GPUEMIT_BIT) refuse("type", "is BIT, and a field must be of whole bytes");
  if (byte_offset < 0 || byte_offset > stride_bits_ / 8 - scalar_of(type).bytes) {
    refuse("byte_offset", "is ", byte_offset, ", which does not leave one ", name_of(type),
           " inside an item of ", stride_bits_ / 8, " bytes");
  }
  std::unique_ptr<Buffer> view(new Buffer(storage_, type, 1));
  view->stride_bits_ = stride_bits_;
  view->offset_bits_ = offset_bits_;
  view->field_offset_ = byte_offset;
  view->read_only_ = true;
  view->length_ = length_;
  return view;
}

void Buffer::grow(int64_t capacity, bool keeps) {
  const int64_t bytes = bytes_of(capacity, stride_bits_, GPUEMIT_OUT_OF_MEMORY);
  // All that is defined moves, as slices may hold items past the length.
  if (keeps) before_length_falls();
  storage_->grow(bytes, keeps);
  if (type_ == GPUEMIT_BIT) storage_->define_up_to(bytes);
  length_->capacity = capacity;
  if (length_->is_exposed()) length_->bound = capacity;

  const auto note_move = [](Length& length) {
    if (length.is_exposed()) length.backend.wait();
    length.note_move();
  };
  note_move(*length_);
  if (length_->view == nullptr) return;
  length_->view->for_each_suspect([&](const View& slice) { note_move(slice.length()); });
}

void Buffer::grow_to_append(int64_t required) {
  try {
    grow(greater(required, lesser(2 * capacity(), kMaxItems)));
  } catch (const Error& error) {
    if (error.status() != GPUEMIT_OUT_OF_MEMORY) throw;
    grow(required);
  }
}

int64_t Buffer::bytes_for(int64_t items) const { return bytes_for_bits(items * stride_bits_); }

// A slice lies within what is defined, so these concern whole buffers alone.
void Buffer::before_length_falls() const {
  if (!whole_) return;
  if (length_->host_knows_length) return storage_->note_written(bytes_for(length_->bound));
  storage_->define_after(length_->state, stride_bits_ / 8);
}

void Buffer::before_length_rises(int64_t length) const {
  if (!whole_) return;
  before_length_falls();
  storage_->define_up_to(bytes_for(length));
}

void Buffer::after_writing(int64_t items) const {
  if (whole_) storage_->note_written(bytes_for(items));
}

void Buffer::expose_address() const {
  before_length_falls();
  if (whole_) storage_->define_at_once();
  storage_->expose();
}

void Buffer::expose(Context& context) const {
  expose_address();
  length_->expose(context);
}

uint16_t Buffer::join_graph(Context& context) const {
  expose_address();
  context.backend().hold_for_replays(storage_->share());
  return length_->join_graph(context);
}

Array Buffer::array() const {
  const Scalar scalar = scalar_of(type_);
  std::byte* data = storage_->data();
  if (data != nullptr) data += offset_bits_ / 8 + greater<int64_t>(field_offset_, 0);
  return {data, static_cast<int32_t>(scalar.bytes * width_), static_cast<int32_t>(stride_bits_ / 8),
          static_cast<uint8_t>(offset_bits_ % 8), scalar};
}

Extent Buffer::extent() const {
  const uint64_t begin = reinterpret_cast<uintptr_t>(storage_->data()) * 8 + offset_bits_;
  return {begin, begin + capacity() * stride_bits_};
}

std::string Buffer::shape() const {
  return width_ == 1 ? name_of(type_) : text(name_of(type_), " x ", width_);
}

void Buffer::require_not_in_sink(const Label& label) const {
  if (length_->sink != nullptr) refuse(label.str(), "is in a sink that has not been closed");
}

void Buffer::require_not_field(const Label& label) const {
  if (is_field()) refuse(label.str(), "is a field, which this call cannot take there");
}

void Buffer::require_writable(const Label& label) const {
  require_not_field(label);
  if (read_only_) refuse(label.str(), "was registered as read-only");
}

void Buffer::require_integers(const Label& label) const {
  if (!is_integer(type_) || width_ != 1) {
    refuse(label.str(), "is of ", shape(), ", and must be of an integer type with width 1");
  }
}

void Buffer::require_same_shape(const Label& label, const Buffer& other,
                                const Label& other_label) const {
  if (type_ != other.type_ || width_ != other.width_) {
    refuse(label.str(), "is of ", shape(), " and ", other_label.str(), " is of ", other.shape(),
           "; they must agree in type and width");
  }
}

}  // namespace gpuemit::core
