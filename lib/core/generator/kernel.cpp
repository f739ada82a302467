#include "core/generator/kernel.hpp"

#include <algorithm>
#include <cstring>

#include "core/generator/device_code.hpp"
#include "core/generator/kernel_names.hpp"

namespace gpuemit::core {
namespace {

constexpr int64_t kMaxEmittedBytes = 65536;  // An emitted item lies on its thread's stack.
constexpr size_t kMaxSourceBytes = size_t{1} << 20;

std::string bounded(const char* source) {
  return source == nullptr ? "" : std::string(source, strnlen(source, kMaxSourceBytes + 1));
}

bool is_output(const Declaration& declaration) { return declaration.bound_as == BoundAs::kOutput; }

Buffer& find_bound(Context& context, Id id, const Label& label) {
  if (owner_of(id) == nullptr) {
    throw Error(GPUEMIT_INVALID_HANDLE,
                text(label.str(), ": the buffer that was bound to it has been destroyed"));
  }
  return context.find<Buffer>(handle_of<gpuemit_buffer>(id), label);
}

}  // namespace

Kernel::Kernel(const char* definitions, const char* body) {
  require_pointer(body, "body");
  text_.definitions = bounded(definitions);
  text_.body = bounded(body);
  if (text_.definitions.size() + text_.body.size() > kMaxSourceBytes) {
    refuse("body", "and the definitions together are past the limit of 1 MiB");
  }
}

void Kernel::set_count(const char* count) {
  std::string source = bounded(count);
  if (source.size() > kMaxSourceBytes) refuse("count", "is past the limit of 1 MiB");
  if (!source.empty() && std::ranges::count(text_.declarations, "k", &Declaration::name) > 0) {
    refuse("count", "gives the body a k, and something is bound under that name");
  }
  if (source != text_.count) programs_ = {};
  text_.count = std::move(source);
}

void Kernel::bind_array(const char* name, const Buffer& buffer, int32_t flags) {
  require_known_flags(flags, GPUEMIT_READ_ONLY);
  if (flags == 0) buffer.require_writable(Argument::kBuffer);
  const BoundAs bound_as = flags == 0 ? BoundAs::kWritableArray : BoundAs::kArray;
  Declaration array{checked_name(name), bound_as, buffer.type(), buffer.width()};
  if (buffer.is_field()) array.field_stride = buffer.array().stride;
  declare(std::move(array)).buffer = buffer.id();
}

void Kernel::bind_output(const char* name, const Buffer& buffer, int64_t most_per_item,
                         int32_t flags) {
  require_known_flags(flags, kOutputFlags);
  require_between(most_per_item, 0, kMaxItems, "most_per_item");
  buffer.require_writable(Argument::kBuffer);
  if (buffer.type() == GPUEMIT_BIT) refuse("buffer", "is of BIT, and a body emits whole bytes");
  if (buffer.array().item_bytes > kMaxEmittedBytes) {
    refuse("buffer", "is of ", buffer.shape(), ", and a body emits items of at most ",
           kMaxEmittedBytes, " bytes; bind it as a writable array, or emit indices and gather");
  }
  Value& value =
      declare({checked_name(name), BoundAs::kOutput, buffer.type(), buffer.width(), most_per_item});
  value.buffer = buffer.id();
  value.flags = flags;
}

void Kernel::bind_offsets(const char* output_name, int64_t base, const Buffer* offsets) {
  const std::string name = checked_name(output_name, "output_name");
  const auto found = std::ranges::find(text_.declarations, name, &Declaration::name);
  if (found == text_.declarations.end() || !is_output(*found)) {
    refuse("output_name", "no output is bound as ", name);
  }
  if (offsets != nullptr) {
    offsets->require_writable(Argument::kOffsets);
    offsets->require_integers(Argument::kOffsets);
  }
  Declaration output = *found;
  output.may_have_offsets |= offsets != nullptr;
  Value& value = declare(output);
  value.offsets = offsets == nullptr ? 0 : offsets->id();
  value.base = base;
}

void Kernel::bind_scalar(const char* name, gpuemit_type type, const void* value,
                         int64_t value_bytes) {
  require_type(type);
  if (type == GPUEMIT_BIT) refuse("type", "is BIT, and a scalar must be of whole bytes");
  require_pointer(value, "value");
  if (value_bytes != scalar_of(type).bytes) {
    refuse("value_bytes", "is ", value_bytes, ", and one ", name_of(type), " has ",
           scalar_of(type).bytes);
  }
  std::memcpy(&declare({checked_name(name), BoundAs::kScalar, type}).scalar, value, value_bytes);
}

// A name that is bound again keeps its place, and an output keeps its offsets.
Kernel::Value& Kernel::declare(Declaration declaration) {
  if (declaration.name == "k" && !text_.count.empty()) {
    refuse("name", "k is the index of the body's run, while a count is set");
  }
  std::vector<Declaration>& all = text_.declarations;
  const size_t position =
      std::ranges::find(all, declaration.name, &Declaration::name) - all.begin();
  const bool output = is_output(declaration);
  if (position < all.size()) {
    declaration.may_have_offsets |= output && all[position].may_have_offsets;
    if (all[position] == declaration) return values_[position];
  }

  const int32_t most = output ? kMaxTotals : kMaxKernelInputs;
  if (std::ranges::count_if(all, [&](const Declaration& other) {
        return is_output(other) == output && other.name != declaration.name;
      }) == most) {
    refuse("name", "is past the limit of ", most, output ? " outputs" : " arrays and scalars");
  }
  programs_ = {};
  if (position == all.size()) {
    values_.reserve(position + 1);
    all.push_back(std::move(declaration));
    values_.emplace_back();
  } else {
    all[position] = std::move(declaration);
  }
  if (!output) values_[position] = {};
  return values_[position];
}

const Declaration* Kernel::writable_array() const {
  const auto found =
      std::ranges::find(text_.declarations, BoundAs::kWritableArray, &Declaration::bound_as);
  return found == text_.declarations.end() ? nullptr : &*found;
}

// The CPU could always keep the promise. It refuses alike, so that a program runs on both.
void Kernel::require_exactly_once() const {
  if (const Declaration* writable = writable_array();
      writable != nullptr && !text_.holds_outputs()) {
    refuse(writable->name,
           "is writable, so the body must run exactly once for each i. That needs a most_per_item "
           "for every output, and at most 1 MiB of outputs for one i. If the body only reads the "
           "array, bind it with GPUEMIT_READ_ONLY");
  }
}

void Kernel::compile(Context& context, int32_t flags, bool for_host) {
  require_known_flags(flags, GPUEMIT_UNORDERED | GPUEMIT_GROW);
  if (std::ranges::any_of(values_, [](const Value& value) { return value.offsets != 0; })) {
    require_ordered_for_offsets(flags);
  }
  std::shared_ptr<Program>& program = programs_.at(for_host ? 1 : 0);
  if (program != nullptr) return;
  require_exactly_once();
  text_.checks_bounds = context.checks_bounds;
  program = (for_host ? context.backend().host() : context.backend()).compile(text_);
}

Label Kernel::label_of(size_t position, Argument argument) const {
  Label label(argument);
  label.name = text_.declarations[position].name.c_str();
  return label;
}

void Kernel::add_arrays(Context& context, Call& call, BoundAs bound_as) {
  auto input = inputs_.begin();
  for (size_t i = 0; i < values_.size(); ++i) {
    if (text_.declarations[i].bound_as == bound_as) {
      const Label label = label_of(i, Argument::kBuffer);
      Buffer& array = find_bound(context, values_[i].buffer, label);
      FaultCode& code = values_[i].out_of_bounds;
      if (code == 0) code = context.call_ids().out_of_bounds(text_.declarations[i].name);
      input->out_of_bounds = code;
      input->operand = bound_as == BoundAs::kArray
                           ? call.read_strided(array, label, false)
                           : call.write(array, label, Role::kUpdate, array.length().bound);
    }
    if (!is_output(text_.declarations[i])) ++input;
  }
}

void Kernel::add_outputs(Context& context, Call& call, Generation& generation,
                         int32_t flags) const {
  for (size_t i = 0; i < values_.size(); ++i) {
    if (!is_output(text_.declarations[i])) continue;
    const Value& value = values_[i];
    const Label label = label_of(i, Argument::kOutput);
    Buffer* offsets =
        value.offsets == 0 ? nullptr : &find_bound(context, value.offsets, Argument::kOffsets);
    write_generated(call, generation, find_bound(context, value.buffer, label), label,
                    text_.declarations[i].most_per_item, value.flags | (flags & GPUEMIT_GROW),
                    offsets, value.base);
  }
}

void Kernel::run(Context& context, Buffer* over, int64_t items, int32_t flags, int64_t* count) {
  Call call(context);
  Generation generation;
  generation.unordered = (flags & GPUEMIT_UNORDERED) != 0;
  generation.expands = !text_.count.empty();
  if (over != nullptr) {
    // Like a condition, it may be an array that the body writes.
    Label label(Argument::kCondition);
    label.name = "items";
    call.watch(*over, label, Role::kRead, true);
  } else {
    require_between(items, 0, kMaxItems, "items");
    generation.items = items;
  }
  inputs_.clear();
  for (size_t i = 0; i < values_.size(); ++i) {
    if (!is_output(text_.declarations[i])) inputs_.push_back({kNoOperand, values_[i].scalar});
  }
  add_arrays(context, call, BoundAs::kArray);
  add_arrays(context, call, BoundAs::kWritableArray);
  add_outputs(context, call, generation, flags);
  call.refuse_overlaps();
  const bool on_host = call.must_run_on_host();
  compile(context, flags, on_host);
  Program* program = programs_.at(on_host ? 1 : 0).get();
  const auto operation_of = [&](const Generation& piece) {
    return KernelRun{program, inputs_, piece};
  };
  // Nothing can tell how often a body runs that writes no array, and growing first is quicker.
  if (writable_array() == nullptr) return call.run(count, operation_of(generation));
  call.run_once(count, generation, operation_of);
}

}  // namespace gpuemit::core
