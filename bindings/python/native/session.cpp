#include "session.hpp"

#include <algorithm>
#include <exception>
#include <utility>

namespace gpuemit::python {
namespace {

// Past this many on a device, a new stream takes over the session that has been idle longest.
constexpr int64_t kMaxStreams = 8;

struct Settings {
  int32_t threads = 0;
  int64_t cached_bytes = -1;
  uint64_t version = 0;

  void apply(gpuemit_context context) const {
    check(gpuemit_context_set_option(context, GPUEMIT_OPTION_THREADS, threads));
    check(gpuemit_context_set_option(context, GPUEMIT_OPTION_CACHED_BYTES, cached_bytes));
  }
};

Settings settings;
std::unordered_map<int32_t, gpuemit_context> lasting_contexts;

// The most recently used is last. Never destroyed, as Python has ended by then.
std::vector<std::unique_ptr<Session>>& idle_sessions() {
  static auto* const sessions = new std::vector<std::unique_ptr<Session>>;
  return *sessions;
}

Owned<gpuemit_context> open_device(int32_t device) {
  return make_without_gil<gpuemit_context>(gpuemit_context_create, device_name(device).c_str());
}

}  // namespace

std::string device_name(int32_t device) {
  return device == kHost ? "cpu" : "cuda:" + std::to_string(device);
}

gpuemit_context lasting_context(int32_t device) {
  if (!lasting_contexts.contains(device)) {
    settings.apply(lasting_contexts.emplace(device, open_device(device).release()).first->second);
  }
  return lasting_contexts.at(device);
}

Session::Session(int32_t device, Stream stream) : device_(device), context_(open_device(device)) {
  set_stream(std::move(stream));
}

void Session::set_stream(Stream stream) {
  check(gpuemit_context_set_stream(context(), stream.handle));
  stream_ = std::move(stream);
}

void Session::follow_settings() {
  if (std::exchange(settings_version_, settings.version) != settings.version) {
    settings.apply(context());
  }
}

std::unique_ptr<Session> Session::take(int32_t device, Stream stream) {
  auto& idle = idle_sessions();
  const auto on_device = [&](const auto& each) { return each->device() == device; };
  const auto on_stream = [&](const auto& each) {
    return on_device(each) && each->stream() == stream.handle;
  };
  const auto remove = [&](auto found) {
    std::unique_ptr<Session> removed = std::move(*found);
    idle.erase(found);
    return removed;
  };

  std::unique_ptr<Session> session;
  if (const auto same = std::find_if(idle.rbegin(), idle.rend(), on_stream); same != idle.rend()) {
    session = remove(std::prev(same.base()));
  } else if (std::ranges::count_if(idle, on_device) >= kMaxStreams) {
    session = remove(std::ranges::find_if(idle, on_device));
    session->set_stream(std::move(stream));
  } else {
    session = std::make_unique<Session>(device, std::move(stream));
  }
  session->follow_settings();
  return session;
}

void Session::give_back(std::unique_ptr<Session> session) {
  session->uncached_conditions_.clear();
  session->uncached_buffers_.clear();
  session->is_caching_ = true;
  ++session->call_;
  idle_sessions().push_back(std::move(session));
}

void Session::trim() {
  const FunctionName name("trim");
  std::exception_ptr first_error;
  const auto note = [&](gpuemit_status status) {
    try {
      check(status);
    } catch (const nb::python_error&) {
      if (!first_error) first_error = std::current_exception();
    }
  };
  for (auto& session : std::exchange(idle_sessions(), {})) {
    note(gpuemit_context_synchronize(session->context()));
    if (!session->has_graphs_) continue;
    note(gpuemit_context_trim(idle_sessions().emplace_back(std::move(session))->context()));
  }
  for (const auto& [device, context] : lasting_contexts) note(gpuemit_context_trim(context));
  if (first_error) std::rethrow_exception(first_error);
}

void Session::set_threads(int32_t threads) {
  settings.threads = threads;
  ++settings.version;
}

void Session::set_cached_bytes(int64_t bytes) {
  const FunctionName name("set_cached_bytes");
  settings.cached_bytes = bytes;
  ++settings.version;
  for (const auto& session : idle_sessions()) session->follow_settings();
  for (const auto& [device, context] : lasting_contexts) settings.apply(context);
}

gpuemit_buffer Session::buffer(const Registration& wanted) {
  const bool is_read = wanted.access == Access::kRead;
  Cached* oldest = cache_.data();
  for (Cached& entry : cache_) {
    // Two empty outputs may have one address, but each needs its own length.
    if (is_caching_ && entry.registration == wanted && (is_read || entry.last_call != call_)) {
      entry.last_call = call_;
      return entry.buffer.get();
    }
    if (entry.last_call < oldest->last_call) oldest = &entry;
  }
  auto made =
      make<gpuemit_buffer>(gpuemit_buffer_register, context(), wanted.data, wanted.type,
                           wanted.width, wanted.access == Access::kReplace ? 0 : wanted.rows,
                           wanted.rows, GPUEMIT_STREAM_ORDERED | (is_read ? GPUEMIT_READ_ONLY : 0));
  if (!is_caching_ || oldest->last_call == call_)
    return uncached_buffers_.emplace_back(std::move(made)).get();
  oldest->nonzero.reset();
  *oldest = {wanted, call_, std::move(made), nullptr};
  return oldest->buffer.get();
}

gpuemit_buffer Session::scratch(gpuemit_type type, int64_t capacity) {
  return uncached_buffers_
      .emplace_back(make<gpuemit_buffer>(gpuemit_buffer_create, context(), type, 1, capacity))
      .get();
}

gpuemit_condition Session::nonzero(gpuemit_buffer mask) {
  const auto entry = std::ranges::find(cache_, mask, [](auto& each) { return each.buffer.get(); });
  auto& condition = entry != cache_.end() ? entry->nonzero : uncached_conditions_.emplace_back();
  if (!condition) condition = make<gpuemit_condition>(gpuemit_condition_nonzero, mask);
  return condition.get();
}

void Session::keep_for_graph(nb::object array) {
  has_graphs_ = true;
  if (array.is_valid()) in_graphs_.push_back(std::move(array));
}

gpuemit_status Session::join(void* other_stream) const {
  const gpuemit_status status = gpuemit_context_set_stream(context(), other_stream);
  return status != GPUEMIT_OK ? status : gpuemit_context_set_stream(context(), stream());
}

}  // namespace gpuemit::python
