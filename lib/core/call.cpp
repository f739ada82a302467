#include "core/call.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <exception>

namespace gpuemit::core {
namespace {

BadIndex& bad_index_of(Backend& backend, Fault fault) {
  return backend.bad_indices()[call_number(fault) % kBadIndexSlots];
}

}  // namespace

Call::Call(Context& context, int32_t flags)
    : context_(context),
      backend_(context.backend()),
      job_(context.job),
      participants_(context.participants) {
  set_growth(flags);
  participants_.clear();
  job_.operands.clear();
  job_.args.clear();
  job_.terms.clear();
  job_.columns.clear();
  job_.constants.clear();
  job_.bound = kMaxItems;
  job_.waits = false;
  job_.is_settled = false;
  job_.report = nullptr;
}

void Call::read(const Condition& condition) {
  const auto first = static_cast<int16_t>(job_.operands.size());
  const bool has_several = condition.columns().size() > 1;
  int index = 0;
  for (Buffer* column : condition.columns())
    read_strided(*column, {Argument::kCondition, has_several ? index++ : -1});
  for (Term term : condition.terms()) {
    term.left = static_cast<int16_t>(term.left + first);
    term.right = static_cast<int16_t>(term.right + first);
    job_.terms.push_back(term);
  }
}

int32_t Call::read_same_length(Buffer& buffer, const Label& label) {
  buffer.require_not_field(label);
  return read_strided(buffer, label);
}

int32_t Call::read_strided(Buffer& buffer, const Label& label, bool same_length) {
  const int32_t operand = watch(buffer, label, Role::kRead, same_length);
  job_.operands[operand].bound = buffer.length().bound;
  return operand;
}

int32_t Call::read(Buffer& buffer, const Label& label) {
  buffer.require_not_field(label);
  return read_strided(buffer, label, false);
}

int32_t Call::watch(Buffer& buffer, const Label& label, Role role, bool same_length) {
  buffer.require_not_in_sink(label);
  const Length& length = buffer.length();
  if (same_length) job_.bound = lesser(job_.bound, length.bound);
  participants_.push_back({&buffer, label});
  job_.operands.push_back({buffer.array(), 0, buffer.on_host()});
  job_.args.push_back(length.arg(role, label.argument));
  job_.args.back().same_length = same_length;
  return static_cast<int32_t>(job_.operands.size()) - 1;
}

int32_t Call::write(Buffer& buffer, const Label& label, Role role, int64_t most, uint8_t total) {
  buffer.require_writable(label);
  const bool grows = grows_ && role != Role::kUpdate;
  if (grows && !buffer.can_grow()) {
    refuse(label.str(), "is registered memory or a slice, and GPUEMIT_GROW needs a created buffer");
  }
  const int32_t operand = watch(buffer, label, role);
  participants_.back().most = most;
  participants_.back().grows = grows;
  job_.args[operand].total = total;
  bound_output(operand);
  return operand;
}

void Call::bound_output(size_t operand) {
  const Participant& output = participants_[operand];
  const int64_t start =
      job_.args[operand].role == Role::kAppend ? output.buffer->length().bound : 0;
  job_.operands[operand].bound = lesser(start + output.most, output.buffer->capacity());
}

int32_t Call::write_column(int32_t input, Buffer& buffer, const Label& label, Role role,
                           int64_t most, uint8_t total) {
  buffer.require_not_field(label);
  buffer.require_same_shape(label, *participants_[input].buffer, participants_[input].label);
  const int32_t output = write(buffer, label, role, most, total);
  mirror(input);
  job_.columns.push_back({input, output});
  return output;
}

Numbers Call::write_numbers(Buffer* buffer, Argument argument, int64_t base, Role role,
                            int64_t most, uint8_t total) {
  if (buffer == nullptr) return {};
  buffer->require_integers(argument);
  return {write(*buffer, argument, role, most, total), base,
          index_range(scalar_of(buffer->type()), base)};
}

int32_t Call::update(Buffer& output, bool same_length, const Label& label) {
  output.require_writable(label);
  const int32_t operand = watch(output, label, Role::kUpdate, same_length);
  job_.operands[operand].bound = output.length().bound;
  return operand;
}

int32_t Call::add_item(const void* item, int64_t item_bytes, const Buffer& output) {
  const int64_t bytes = output.host_item_bytes();
  if (item != nullptr && item_bytes != bytes) {
    refuse("item_bytes", "is ", item_bytes, ", and an item of ", output.shape(), " has ", bytes);
  }
  const size_t first = job_.constants.size();
  job_.constants.resize(first + round_up<int64_t>(bytes + kConstantRunOn, 16) / 8);
  uint64_t* constant = &job_.constants[first];
  if (item != nullptr) std::memcpy(constant, item, bytes);
  if (output.type() == GPUEMIT_BIT && *constant != 0) *constant = 1;
  auto* pattern = reinterpret_cast<std::byte*>(constant);
  for (int64_t i = 0; i < kConstantRunOn; ++i) pattern[bytes + i] = pattern[i];
  return static_cast<int32_t>(first * 8);
}

// A buffer with no capacity is in no memory.
bool Call::is_all_on_host() const {
  return &backend_.host() != &backend_ && std::ranges::any_of(job_.operands, &Operand::on_host) &&
         std::ranges::all_of(participants_, [](const Participant& each) {
           return each.buffer->on_host() || each.buffer->capacity() == 0;
         });
}

bool Call::must_run_on_host() const {
  return context_.host_work == HostWork::kHost && is_all_on_host() &&
         std::ranges::none_of(participants_, &Participant::grows);
}

bool Call::prefers_host() const {
  if (context_.host_work == HostWork::kDevice || !is_all_on_host()) return false;
  return context_.host_work == HostWork::kHost || backend_.is_quicker_on_host(job_);
}

// The host reads and commits the lengths.
template <class Work>
void Call::run_from_host(Work work) {
  context_.states_on_host.borrow(backend_, job_);
  work();
  context_.states_on_host.give_back(backend_);
}

void Call::run_where_quicker(const Operation& operation) {
  // A kernel has been compiled for one device, and a shared length lies in one's memory.
  const bool needs_device = std::holds_alternative<Generation>(operation) ||
                            std::holds_alternative<ShareLength>(operation);
  const bool on_host = std::holds_alternative<KernelRun>(operation)
                           ? must_run_on_host()
                           : !needs_device && prefers_host();
  job_.is_settled = context_.forecast.settles(job_, operation);
  if (!on_host) return backend_.perform(job_, operation);
  run_from_host([&] { backend_.host().perform(job_, operation); });
}

template <class Work>
void Call::run_until_it_fits(int64_t* count, Work work) {
  const bool grows = std::ranges::any_of(participants_, &Participant::grows);
  prepare(count != nullptr || grows);
  work();
  conclude(count);
  if (!grows) return throw_if_fault();

  const BufferStatus first_run = job_.report[0];
  if (first_run.fault >> kFaultCodeBits != job_.call_id >> kFaultCodeBits ||
      cause_of(first_run.fault) != Cause::kOverflow) {
    return throw_if_fault();
  }
  // The first run has cleared any fault that an earlier call left on an output.
  const Fault earlier_fault = first_fault() != first_run.fault ? first_fault() : 0;
  backend_.unreported.add(earlier_fault, Standing::kExposed);
  if (!grow_outputs()) return throw_if_fault();
  prepare(true);
  work();
  conclude(count);
  if (earlier_fault != 0) {
    backend_.unreported.note_reported(earlier_fault);
    throw error_of(earlier_fault, context_.call_ids(), {});
  }
  throw_if_fault();
  if (job_.report[0].length != first_run.length) {
    throw error_of(job_.call_id | code_of(Argument::kOutput, Cause::kRunsDiffer),
                   context_.call_ids(), {});
  }
}

// False if those that were too small may not grow.
bool Call::grow_outputs() {
  bool has_grown = false;
  for (size_t i = 0; i < participants_.size(); ++i) {
    Buffer& buffer = *participants_[i].buffer;
    const int64_t required = job_.report[i + 1].required;
    if (!participants_[i].grows || required <= buffer.capacity()) continue;
    has_grown = true;
    if (job_.args[i].role == Role::kAppend) {
      buffer.grow_to_append(required);
      continue;
    }
    Length& length = buffer.length();
    buffer.grow(required, length.is_exposed());
    // Should the second run fail, it holds nothing.
    if (!length.is_exposed()) length.bound = 0;
  }
  follow_growth();
  return has_grown;
}

// Leaves the job as it would have been built for the larger buffers.
void Call::follow_growth() {
  for (size_t i = 0; i < participants_.size(); ++i) {
    const Buffer& buffer = *participants_[i].buffer;
    job_.operands[i] = {buffer.array(), job_.operands[i].bound, buffer.on_host()};
    job_.args[i].state = buffer.length().state;
    job_.args[i].capacity = buffer.capacity();
    if (participants_[i].grows) bound_output(i);
  }
}

bool Call::may_grow() const {
  for (size_t i = 0; i < participants_.size(); ++i) {
    const Participant& each = participants_[i];
    const int64_t start = job_.args[i].role == Role::kAppend ? each.buffer->length().bound : 0;
    if (each.grows && start + each.most > each.buffer->capacity()) return true;
  }
  return false;
}

void Call::run_once(int64_t* count, const Generation& generation,
                    const PieceOperation& operation_of) {
  if (!may_grow()) return run(count, operation_of(generation));
  prepare(true);
  Pieces pieces(context_, generation);
  if (pieces.is_stopped()) return run(count, operation_of(generation));

  // The generator has had its effects, so the outputs must not go on showing their old items.
  std::exception_ptr failure;
  Pieces::Outcome outcome;
  try {
    outcome = pieces.run(operation_of);
  } catch (...) {
    failure = std::current_exception();
  }
  follow_growth();
  prepare(true);
  run_from_host([&] { pieces.commit(outcome); });
  conclude(count);
  if (!failure) return throw_if_fault();
  backend_.unreported.add(first_fault(), Standing::kExposed);
  std::rethrow_exception(failure);
}

void Call::run(int64_t* count, const Operation& operation) {
  run_until_it_fits(count, [&] { run_where_quicker(operation); });
}

void Call::run_without_commit(const Operation& operation) {
  prepare(false);
  backend_.perform(job_, operation);
}

void Call::run_by_rows(int64_t* count, const RowLayout& layout, const PartOperation& operation_at) {
  run_until_it_fits(count, [&] {
    if (prefers_host() || !context_.chunker.takes(backend_, job_))
      return run_where_quicker(operation_at({}));
    run_from_host([&] { context_.chunker.run(job_, layout, operation_at); });
  });
}

void Call::run_move(int64_t* count, bool is_copy, const Operation& operation) {
  if (is_all_on_host() && !grows_) {
    return run_until_it_fits(
        count, [&] { run_from_host([&] { backend_.host().perform(job_, operation); }); });
  }
  if (!is_copy) return run(count, operation);
  run_by_rows(count, {}, [&operation](const Origin& /*origin*/) { return operation; });
}

void Call::wait_for_status() {
  prepare(true);
  backend_.perform(job_, SetLength{});
  conclude(nullptr);
}

// A replay may find any length, so the job must be ready for the largest.
void Call::prepare_for_replays() {
  job_.bound = kMaxItems;
  for (size_t i = 0; i < participants_.size(); ++i) {
    job_.args[i].generation = participants_[i].buffer->join_graph(context_);
    const Length& length = participants_[i].buffer->length();
    job_.operands[i].bound = length.capacity;
    if (job_.args[i].same_length) job_.bound = lesser(job_.bound, length.capacity);
  }
}

void Call::prepare(bool waits) {
  const auto on_host = std::ranges::find_if(job_.operands, &Operand::on_host);
  job_.waits = waits || on_host != job_.operands.end();
  const bool is_captured = backend_.capturing();
  if (is_captured && waits) refuse_wait_in_capture();
  if (is_captured && job_.waits) {
    refuse(participants_[on_host - job_.operands.begin()].label.str(),
           "is host memory, so the call would wait, which it cannot while its stream is being "
           "captured");
  }
  // A call that reports an old fault must not have appended, or running it again would add twice.
  const bool appends = std::ranges::count(job_.args, Role::kAppend, &BufferArg::role) > 0;
  for (size_t i = 0; i < participants_.size(); ++i) {
    job_.args[i].stops_on_fault |= appends;
    if (job_.args[i].stops_on_fault) {
      context_.relay.inform(participants_[i].buffer->length(), job_.waits);
    }
  }
  if (is_captured) prepare_for_replays();

  std::array<int64_t, size_t{2} * kMaxTotals> smallest{};  // Each output may have offsets.
  smallest.fill(kMaxItems);
  for (size_t i = 0; i < participants_.size(); ++i) {
    const Length& length = participants_[i].buffer->length();
    BufferArg& arg = job_.args[i];
    arg.known_length = length.host_knows_length ? length.bound : kLengthOnDevice;
    if (arg.role == Role::kRead || arg.role == Role::kUpdate) continue;
    if (arg.role != Role::kAppend) participants_[i].buffer->before_length_falls();
    smallest.at(arg.total) = lesser(smallest.at(arg.total), arg.capacity);
  }
  for (BufferArg& arg : job_.args) arg.max_length = smallest.at(arg.total);
  job_.call_id = context_.next_call_id();
  job_.bad_index = checks_indices_ ? &bad_index_of(backend_, job_.call_id) : nullptr;
}

void Call::conclude(int64_t* count) {
  for (size_t i = 0; i < participants_.size(); ++i) {
    Length& length = participants_[i].buffer->length();
    const BufferArg& arg = job_.args[i];
    if (arg.role == Role::kRead && (length.host_knows_length || !job_.waits)) continue;
    if (job_.waits || job_.is_settled) {
      length.learn(job_.waits ? job_.report[i + 1] : context_.forecast.status(i));
    } else if (!length.is_exposed()) {
      length.forget(context_);
      const int64_t bound = job_.operands[i].bound;
      length.bound = arg.role == Role::kReplace ? bound : greater(length.bound, bound);
    }
  }
  for (size_t i = 0; i < participants_.size() && !job_.waits && !job_.is_settled; ++i) {
    if (job_.args[i].role != Role::kRead)
      context_.relay.announce(participants_[i].buffer->length());
  }
  if (count != nullptr) *count = job_.report[0].length;
}

Fault Call::first_fault() const {
  Fault first = 0;
  for (const BufferStatus& entry : std::span(job_.report, participants_.size() + 1)) {
    first = earlier(first, entry.fault);
  }
  return first;
}

void Call::throw_if_fault() const {
  const Fault first = job_.waits ? first_fault() : 0;
  if (first == 0) return;
  for (const BufferStatus& entry : std::span(job_.report, participants_.size() + 1)) {
    backend_.unreported.note_reported(entry.fault);
  }
  throw error_of(first, context_.call_ids(), detail_of(first));
}

std::string describe_bad_index(Backend& backend, Fault fault) {
  const BadIndex& bad = bad_index_of(backend, fault);
  if (bad.fault != fault) return {};
  return text(" (item ", bad.position, " is ",
              bad.number == Number::kSigned ? text(static_cast<int64_t>(bad.bits)) : text(bad.bits),
              ")");
}

std::string Call::detail_of(Fault fault) const {
  if (cause_of(fault) == Cause::kOutOfRange) return describe_bad_index(backend_, fault);
  const bool of_this_call = (fault ^ job_.call_id) >> kFaultCodeBits == 0;
  for (size_t i = 0; i < participants_.size(); ++i) {
    const BufferStatus& now = job_.report[i + 1];
    const BufferArg& arg = job_.args[i];
    if (cause_of(fault) == Cause::kOverflow && now.fault == fault && now.required > arg.capacity) {
      return needs(of_this_call ? participants_[i].label.str() : "it", now.required, arg.capacity);
    }
    if (cause_of(fault) == Cause::kOutOfBounds && of_this_call &&
        participants_[i].label.str() == context_.call_ids().array_of(fault)) {
      return text(" (it has ", now.length, " items of ", participants_[i].buffer->shape(), ")");
    }
    if (cause_of(fault) == Cause::kUnequalLengths && of_this_call && arg.same_length &&
        now.length != job_.report[1].length) {
      // A condition's columns have no names, so their types help to tell them apart.
      const auto name_of_column = [this](size_t operand) {
        const Label& label = participants_[operand].label;
        return label.argument == Argument::kCondition && label.index >= 0
                   ? text("the condition's ", participants_[operand].buffer->shape(), " column ",
                          label.index)
                   : label.str();
      };
      return text(" (", name_of_column(i), " has ", now.length, " items, ", name_of_column(0),
                  " has ", job_.report[1].length, ")");
    }
  }
  return {};
}

}  // namespace gpuemit::core
