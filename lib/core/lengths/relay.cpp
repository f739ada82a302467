#include "core/lengths/relay.hpp"

#include "core/context.hpp"
#include "core/lengths/length.hpp"

namespace gpuemit::core {

void FaultRelay::clear() {
  lengths_.clear();
  job_.args.clear();
  job_.operands.clear();
}

void FaultRelay::add(Length& length, Role role) {
  lengths_.push_back(&length);
  job_.args.push_back(length.arg(role));
  job_.operands.emplace_back();
}

void FaultRelay::run(bool waits) {
  Backend& backend = context_.backend();
  if (backend.capturing()) {
    if (waits) refuse_wait_in_capture();
    for (size_t i = 0; i < lengths_.size(); ++i) {
      job_.args[i].generation = lengths_[i]->join_graph(context_);
      job_.args[i].known_length = kLengthOnDevice;
    }
  }
  if (lengths_.empty()) return backend.wait();
  job_.waits = waits;
  job_.report = nullptr;
  job_.call_id = context_.next_call_id();
  backend.perform(job_, SetLength{});
  for (size_t i = 0; waits && i < lengths_.size(); ++i) {
    if (!lengths_[i]->host_knows_length) lengths_[i]->learn(statuses()[i]);
  }
}

void FaultRelay::pass_to(Length& target) {
  add(target, Role::kUpdate);
  run(false);
  target.forget(context_);
}

void FaultRelay::inform(Length& length, bool waits) {
  if (length.view == nullptr) return;
  const bool is_captured = context_.backend().capturing();
  clear();
  length.view->for_each_suspect([&](const View& other) {
    const bool may_recur = other.was_written() && (is_captured || other.length().is_exposed());
    if (other.length().sink == nullptr &&
        (waits || may_recur || other.has_news_for(*length.view))) {
      add(other.length(), Role::kRead);
    }
  });
  if (lengths_.empty()) return;
  if (!waits) {
    pass_to(length);
    if (!is_captured) length.view->note_informed();
    return;
  }
  add(length, Role::kRead);
  run(true);
  BufferStatus now = statuses().back();
  now.fault = job_.report[0].fault;
  if (now.fault == 0) return;
  length.give_fault(context_, now);
  length.view->note_written();
}

void FaultRelay::announce(Length& length) {
  if (length.view == nullptr) return;
  length.view->note_written();
  if (context_.exposures == 0) return;
  listeners_.clear();
  length.view->for_each_suspect([&](const View& other) {
    if (other.length().is_exposed()) listeners_.push_back(&other.length());
  });
  for (Length* listener : listeners_) {
    clear();
    add(length, Role::kRead);
    pass_to(*listener);
  }
}

void FaultRelay::bequeath(Length& slice) {
  if (slice.view == nullptr || &slice.view->whole() == &slice) return;
  Length& whole = slice.view->whole();
  clear();
  if (!slice.host_knows_length && slice.view->was_written()) add(slice, Role::kRead);
  slice.view->for_each_suspect([&](const View& other) {
    if (&other.length() != &whole && other.was_written()) add(other.length(), Role::kRead);
  });
  if (lengths_.empty()) return;
  pass_to(whole);
  whole.view->note_written();
}

FaultRelay::Earliest FaultRelay::take_all() {
  clear();
  context_.may_have_faults.for_each([this](Length& length) {
    if (length.sink == nullptr) add(length, Role::kRead);
  });
  run(true);
  Backend& backend = context_.backend();
  Earliest earliest{};
  for (size_t i = 0; i < lengths_.size(); ++i) {
    const BufferStatus& now = statuses()[i];
    backend.unreported.add(now.fault, Standing::kExposed);
    // Of the buffers that carry it, one that was too small can say by how much.
    if (now.fault != 0 && now.fault == job_.report[0].fault &&
        earliest.status.required <= earliest.capacity) {
      earliest = {now, lengths_[i]->capacity};
    }
  }
  backend.collect_faults();
  const Fault first = backend.unreported.take();
  return first == earliest.status.fault ? earliest : Earliest{{0, 0, first}, 0};
}

}  // namespace gpuemit::core
