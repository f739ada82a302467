#include "core/buffer_contents.hpp"

#include <exception>
#include <vector>

#include "core/bits.hpp"
#include "core/call.hpp"

namespace gpuemit::core {
namespace {

int64_t current_length(Context& context, Buffer& buffer) {
  int64_t length = 0;
  inspect(context, buffer, &BufferStatus::length, &length);
  return length;
}

// The bytes that hold a run of a BIT buffer's items, copied to the host.
struct BitWindow {
  BitWindow(Backend& backend, const Array& array, int64_t first, int64_t length)
      : origin(array.data + (array.first_bit + first) / 8),
        first_bit((array.first_bit + first) % 8),
        bytes(bytes_for_bits(first_bit + length)) {
    backend.transfer(bytes.data(), origin, std::ssize(bytes));
  }

  std::byte* origin;
  int64_t first_bit;
  std::vector<std::byte> bytes;
};

void require_host_items(const Buffer& buffer, int64_t first, int64_t length, const void* host) {
  buffer.require_not_field(Argument::kBuffer);
  require_between(first, 0, kMaxItems, "first");
  require_between(length, 0, kMaxItems - first, "length");
  if (length > 0) require_pointer(host, "host");
}

}  // namespace

void inspect(Context& context, Buffer& buffer, int64_t BufferStatus::*member, int64_t* result) {
  require_pointer(result, "length");
  buffer.require_not_in_sink(Argument::kBuffer);
  Length& known = buffer.length();
  Backend& backend = context.backend();
  context.relay.inform(known, true);
  if (known.host_knows_length && !backend.capturing()) {
    backend.wait();
    *result = BufferStatus{known.bound, known.required, 0}.*member;
    return;
  }
  Call call(context);
  const int32_t operand = call.watch(buffer, Argument::kBuffer);
  call.wait_for_status();
  *result = call.status(operand).*member;
  call.throw_if_fault();
}

void synchronize(Context& context) {
  const auto [status, capacity] = context.relay.take_all();
  if (status.fault == 0) return;
  const Cause cause = cause_of(status.fault);
  std::string detail;
  if (cause == Cause::kOutOfRange) detail = describe_bad_index(context.backend(), status.fault);
  if (cause == Cause::kOverflow && status.required > capacity) {
    detail = needs("it", status.required, capacity);
  }
  throw error_of(status.fault, context.call_ids(), detail);
}

void end_context(Context& context) {
  std::exception_ptr fault;
  try {
    synchronize(context);
  } catch (const Error& error) {
    // A context that cannot wait, as in a capture or a forked child, can still end.
    if (error.origin() != nullptr) fault = std::current_exception();
  } catch (const std::bad_alloc&) {
    // So can one that has no memory to look.
  }
  context.close();
  if (fault) std::rethrow_exception(fault);
}

void end_buffer(Context& context, Buffer& buffer) {
  try {
    if (!buffer.is_field()) context.relay.bequeath(buffer.length());
  } catch (const std::exception&) {
    // The context still gets the fault.
  }
  context.destroy(buffer.id());
}

void set_length(Context& context, Buffer& buffer, int64_t length) {
  buffer.require_not_field(Argument::kBuffer);
  buffer.require_not_in_sink(Argument::kBuffer);
  require_between(length, 0, buffer.capacity(), "length");
  buffer.before_length_rises(length);
  Length& known = buffer.length();
  if (!known.host_knows_length || context.backend().capturing()) {
    Call call(context);
    call.watch(buffer, Argument::kBuffer, Role::kReplace);
    call.run(nullptr, SetLength{length});
  }
  if (!known.is_exposed()) known.bound = known.required = length;
}

void clear_lengths(Context& context, std::span<const gpuemit_buffer> buffers) {
  Call call(context);
  const bool is_captured = context.backend().capturing();
  bool needs_launch = false;
  for (size_t i = 0; i < buffers.size(); ++i) {
    const Label label(Argument::kBuffers, static_cast<int>(i));
    auto& buffer = context.find<Buffer>(buffers[i], label);
    buffer.require_not_field(label);
    buffer.require_not_in_sink(label);
    if (buffer.length().host_knows_length && !is_captured) continue;
    call.watch(buffer, label, Role::kReplace);
    needs_launch = true;
  }
  if (needs_launch) call.run(nullptr, SetLength{0});
  for (gpuemit_buffer handle : buffers) {
    const Buffer& buffer = context.find<Buffer>(handle, Argument::kBuffers);
    Length& known = buffer.length();
    if (known.host_knows_length) buffer.before_length_falls();
    if (!known.is_exposed()) known.bound = known.required = 0;
  }
}

void store_length(Context& context, Buffer& buffer, Buffer& destination, bool of_required) {
  destination.require_integers(Argument::kDestination);
  if (destination.capacity() == 0) refuse("destination", "has no room for one integer");
  Call call(context);
  call.watch(buffer, Argument::kBuffer, Role::kRead, true);
  call.write(destination, Argument::kDestination, Role::kReplace, 1);
  call.refuse_overlaps();
  const Length& known = buffer.length();
  const int64_t required =
      known.host_knows_length && !context.backend().capturing() ? known.required : 0;
  call.run(nullptr,
           StoreLength{index_range(scalar_of(destination.type()), 0), of_required, required});
}

void load_length(Context& context, Buffer& buffer, Buffer& source) {
  buffer.require_not_field(Argument::kBuffer);
  source.require_integers(Argument::kSource);
  buffer.require_not_in_sink(Argument::kBuffer);
  buffer.before_length_rises(buffer.capacity());
  Call call(context);
  call.read_same_length(source, Argument::kSource);
  call.watch(buffer, Argument::kBuffer, Role::kInPlace);
  call.run(nullptr, LoadLength{});
  if (Length& known = buffer.length(); !known.host_knows_length) known.bound = known.capacity;
}

const int64_t* share_length(Context& context, Buffer& buffer,
                            std::span<const gpuemit_buffer> outputs) {
  Length& source = buffer.length();
  Call call(context);
  call.watch(buffer, Argument::kBuffer, Role::kRead, true);
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Label label(Argument::kOutputs, static_cast<int>(i));
    auto& output = context.find<Buffer>(outputs[i], label);
    if (&output.length() == &source) continue;
    output.require_not_field(label);
    call.watch(output, label, Role::kReplace);
    output.before_length_rises(lesser(source.bound, output.capacity()));
  }
  // The buffer's own counter would not do: the kernel may append to it, and so run it on.
  if (source.shared == nullptr) source.shared = context.backend().create_state();
  call.run(nullptr, ShareLength{&source.shared->counter});
  for (const Participant& output : std::span(context.participants).subspan(1)) {
    Length& known = output.buffer->length();
    if (!known.host_knows_length && !known.is_exposed())
      known.bound = lesser(source.bound, known.capacity);
  }
  return reinterpret_cast<const int64_t*>(&source.shared->counter);
}

void reserve(Context& context, Buffer& buffer, int64_t capacity) {
  buffer.require_not_in_sink(Argument::kBuffer);
  require_between(capacity, 0, kMaxItems, "capacity");
  if (context.backend().capturing()) {
    refuse("buffer", "cannot be moved while its context's stream is being captured");
  }
  if (capacity <= buffer.capacity()) return;
  if (!buffer.can_grow()) {
    refuse("buffer", "is registered memory, a slice or a field; only a created buffer can grow");
  }
  if (buffer.length().is_exposed()) {
    // An appender may have run the counter past the old capacity, which must not become length.
    Call call(context);
    call.watch(buffer, Argument::kBuffer, Role::kUpdate);
    call.run(nullptr, SetLength{0});
  }
  buffer.grow(capacity);
}

void write_items(Context& context, Buffer& buffer, int64_t first, int64_t length,
                 const void* host) {
  require_host_items(buffer, first, length, host);
  buffer.require_writable(Argument::kBuffer);
  const int64_t present = current_length(context, buffer);
  if (first > present) refuse("first", "is ", first, ", past the length of ", present);
  if (first + length > buffer.capacity()) {
    // Fails as an append of the items that do not fit would, which records what is required.
    Call call(context);
    call.watch(buffer, Argument::kBuffer, Role::kAppend);
    int64_t count = 0;
    call.run(&count, SetLength{first + length - present});
  }
  if (length == 0) return;

  Backend& backend = context.backend();
  buffer.before_length_falls();
  const Array array = buffer.array();
  const auto* items = static_cast<const std::byte*>(host);
  if (array.is_bits()) {
    BitWindow window(backend, array, first, length);
    copy_bits(window.bytes.data(), window.first_bit, items, 0, length);
    backend.transfer(window.origin, window.bytes.data(), std::ssize(window.bytes));
  } else {
    backend.transfer(array.data + first * array.item_bytes, items, length * array.item_bytes);
  }
  buffer.after_writing(first + length);
  if (first + length > present) set_length(context, buffer, first + length);
}

void read_items(Context& context, Buffer& buffer, int64_t first, int64_t length, void* host) {
  require_host_items(buffer, first, length, host);
  const int64_t present = current_length(context, buffer);
  if (first + length > present) {
    refuse(first > present ? "first" : "length", length, " items from item ", first,
           " end past the buffer's length of ", present);
  }
  if (length == 0) return;

  Backend& backend = context.backend();
  const Array array = buffer.array();
  auto* items = static_cast<std::byte*>(host);
  if (array.is_bits()) {
    const BitWindow window(backend, array, first, length);
    copy_bits(items, 0, window.bytes.data(), window.first_bit, length);
  } else {
    backend.transfer(items, array.data + first * array.item_bytes, length * array.item_bytes);
  }
}

}  // namespace gpuemit::core
