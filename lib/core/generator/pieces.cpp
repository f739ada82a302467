#include "core/generator/pieces.hpp"

#include <algorithm>

namespace gpuemit::core {
namespace {

// Over all outputs. A piece costs a wait, which is little beside writing this much.
constexpr int64_t kSegmentBytes = int64_t{256} << 20;

}  // namespace

Pieces::Pieces(Context& context, const Generation& generation)
    : context_(context), generation_(generation), whole_(context.job) {
  Backend& backend = context.backend();
  context.states_on_host.borrow(backend, whole_);
  inputs_ = read_lengths<OneThread>(whole_.args, whole_.call_id);
  outputs_.reserve(generation.output_count);
  for (const GeneratedOutput& output :
       std::span(generation.outputs).first(generation.output_count)) {
    const Participant& part = context.participants[output.operand];
    outputs_.push_back({part.buffer,
                        part.grows,
                        output.most_per_item,
                        start_of(whole_.args[output.operand]),
                        0,
                        0,
                        {}});
  }
  for (BufferArg& arg : whole_.args) {
    arg.known_length = length_of(arg);
    arg.state = stand_ins_.emplace_back(backend, 0, 0).state;
  }
  report_.resize(whole_.args.size() + 1);
}

Pieces::Outcome Pieces::run(const PieceOperation& operation_of) {
  const int64_t items = generation_.items == kLengthOnDevice ? inputs_.items : generation_.items;
  Outcome outcome;
  std::fill_n(outcome.totals.begin() + kMaxTotals, outputs_.size(), items + 1);
  grow_offsets(items);

  const auto differs = [&](const Output& output) { return output.start != outputs_[0].start; };
  if (generation_.are_columns && std::ranges::any_of(outputs_, differs)) {
    outcome.code = code_of(Argument::kOutputs, Cause::kUnequalLengths);
    return outcome;
  }

  Generation piece = generation_;
  piece.items = items;
  // Later items still run after a fault, as they would in one launch.
  const auto perform = [&] {
    part_ = whole_;
    for (size_t k = 0; k < outputs_.size(); ++k) aim(k, piece);
    context_.backend().perform(part_, operation_of(piece));
    const Fault fault = part_.report[0].fault;
    if (cause_of(fault) != Cause::kOverflow && outcome.code == 0) {
      outcome.code = static_cast<FaultCode>(fault % (Fault{1} << kFaultCodeBits));
    }
  };
  int64_t work = items;
  if (generation_.expands) {
    piece.piece.whole = WorkPiece::kUnknown;
    perform();
    if (outcome.code != 0) return outcome;
    work = piece.piece.whole = part_.report[0].length;
  }

  int64_t& first = generation_.expands ? piece.piece.first : piece.first;
  int64_t& runs = generation_.expands ? piece.piece.count : piece.items;
  do {
    runs = work - first;
    for (Output& output : outputs_) runs = make_room(output, runs);
    perform();
    for (size_t k = 0; k < outputs_.size(); ++k) {
      Output& output = outputs_[k];
      const int64_t made = part_.report[generation_.outputs.at(k).operand + 1].required;
      (output.segments.empty() ? output.in_place : output.segments.back().length) += made;
      outcome.totals.at(k) = output.made += made;
    }
    first += runs;
  } while (first < work);

  for (Output& output : outputs_) {
    if (outcome.code == 0) deliver(output);
  }
  return outcome;
}

void Pieces::grow_offsets(int64_t items) const {
  for (const GeneratedOutput& output : std::span(generation_.outputs).first(outputs_.size())) {
    if (output.offsets.operand == kNoOperand) continue;
    const Participant& offsets = context_.participants[output.offsets.operand];
    if (offsets.grows && offsets.buffer->capacity() <= items) offsets.buffer->grow(items + 1);
  }
}

// Returns how many of the items are sure to fit; at least one, if there are any.
int64_t Pieces::make_room(Output& output, int64_t items) const {
  if (!output.grows || items == 0) return items;
  const int64_t room = output.segments.empty()
                           ? output.buffer->capacity() - output.start - output.made
                           : output.segments.back().capacity - output.segments.back().length;
  const int64_t fitting = room / output.most_per_item;
  const int64_t item_bytes = output.buffer->array().item_bytes;
  const int64_t chosen = context_.chunker.chosen_bytes();
  const int64_t bytes = (chosen != 0 ? chosen : kSegmentBytes) / std::ssize(outputs_);
  const auto usual = greater<int64_t>(bytes / item_bytes / output.most_per_item, 1);
  // So a segment is left only when it is mostly full.
  if (fitting >= lesser(items, divide_up<int64_t>(usual, 4))) return lesser(items, fitting);

  for (int64_t wanted = lesser(usual, items);; wanted /= 2) {
    try {
      output.segments.emplace_back(context_.backend(), wanted * output.most_per_item, item_bytes);
      return wanted;
    } catch (const Error& error) {
      if (error.status() != GPUEMIT_OUT_OF_MEMORY || wanted == 1) throw;
    }
  }
}

void Pieces::aim(size_t k, Generation& piece) {
  const auto aim_in = [this](const Buffer& buffer, int32_t operand, int64_t first, int64_t most) {
    const int64_t start = lesser(first, buffer.capacity());
    aim_at(operand, buffer.array().from(start), lesser(buffer.capacity() - start, most));
  };
  const Output& output = outputs_[k];
  const GeneratedOutput& whole = generation_.outputs.at(k);
  const int64_t position = output.start + output.made;
  if (output.segments.empty()) {
    const int64_t runs = piece.expands ? piece.piece.count : piece.items;
    const bool is_bounded = runs <= kMaxItems / output.most_per_item;
    aim_in(*output.buffer, whole.operand, position,
           is_bounded ? runs * output.most_per_item : kMaxItems);
  } else {
    const Segment& segment = output.segments.back();
    Array array = output.buffer->array();
    array.data = segment.memory.data();
    aim_at(whole.operand, array.from(segment.length), segment.capacity - segment.length);
  }

  const Numbers& offsets = whole.offsets;
  if (offsets.operand == kNoOperand) return;
  const Buffer& buffer = *context_.participants[offsets.operand].buffer;
  aim_in(buffer, offsets.operand, piece.first, piece.items + 1);
  // Each piece of an expansion writes only some of them, so host memory must be staged both ways.
  if (piece.expands) part_.args[offsets.operand].role = Role::kInPlace;
  // Or they would be cleared with the rest of what is new, when the call is prepared again.
  buffer.after_writing(piece.first + piece.items + 1);
  piece.outputs.at(k).offsets = {offsets.operand, plus(offsets.base, position),
                                 offsets.range.from(position)};
  // What is measured is no position.
  if (piece.piece.whole == WorkPiece::kUnknown) piece.outputs.at(k).offsets.range = {0, kMaxItems};
}

void Pieces::aim_at(int32_t operand, const Array& array, int64_t room) {
  part_.operands[operand].array = array;
  part_.operands[operand].bound = room;
  BufferArg& arg = part_.args[operand];
  arg.capacity = arg.max_length = room;
  arg.known_length = 0;
  arg.role = Role::kReplace;
}

void Pieces::deliver(Output& output) const {
  Buffer& buffer = *output.buffer;
  int64_t position = output.start + output.in_place;
  buffer.after_writing(position);
  const int64_t required = output.start + output.made;
  if (output.grows && required > buffer.capacity()) {
    output.start > 0 ? buffer.grow_to_append(required) : buffer.grow(required);
  }
  const Array array = buffer.array();
  for (; !output.segments.empty(); output.segments.pop_front()) {
    const Segment& segment = output.segments.front();
    if (segment.length == 0) continue;
    context_.backend().transfer(array.from(position).data, segment.memory.data(),
                                array.bytes_for(segment.length));
    buffer.after_writing(position += segment.length);
  }
}

void Pieces::commit(const Outcome& outcome) {
  Job& job = context_.job;
  job.report = report_.data();
  commit_lengths<OneThread>(job.args, job.call_id,
                            outcome.code == 0 ? 0 : job.call_id | outcome.code,
                            outcome.totals.data(), job.report);
}

}  // namespace gpuemit::core
