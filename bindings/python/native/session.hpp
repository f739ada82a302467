// A context, with what makes the next call on it cheap. One call at a time has a session, so that
// threads and streams run side by side. The GIL guards those that are idle.
#pragma once

#include <array>
#include <string>
#include <unordered_map>
#include <vector>

#include "forecast.hpp"
#include "handles.hpp"

namespace gpuemit::python {

// A device is a GPU's ordinal, or this.
constexpr int32_t kHost = -1;

std::string device_name(int32_t device);

// A context that is never destroyed, for what outlives a call. It needs no GIL once it is made.
gpuemit_context lasting_context(int32_t device);

struct Stream {
  void* handle = nullptr;
  nb::object owner;  // Keeps it alive.
};

enum class Access { kRead, kUpdate, kReplace };

struct Registration {
  void* data;
  gpuemit_type type;
  int64_t width;
  int64_t rows;
  Access access;
  int32_t device;

  bool operator==(const Registration&) const = default;
};

struct CachedKernel {
  Owned<gpuemit_kernel> handle;
  std::vector<Forecast> forecasts;  // One for each output.
};

class Session {
 public:
  Session(int32_t device, Stream stream);

  static std::unique_ptr<Session> take(int32_t device, Stream stream);
  static void give_back(std::unique_ptr<Session> session);
  // Closes those that are idle, and frees the memory that the lasting contexts have cached.
  // Then raises the first fault that no call has raised.
  static void trim();
  static void set_threads(int32_t threads);
  static void set_cached_bytes(int64_t bytes);

  [[nodiscard]] gpuemit_context context() const { return context_.get(); }
  [[nodiscard]] int32_t device() const { return device_; }
  [[nodiscard]] void* stream() const { return stream_.handle; }

  // These hold until the session is given back.
  gpuemit_buffer buffer(const Registration& wanted);
  gpuemit_buffer scratch(gpuemit_type type, int64_t capacity);
  gpuemit_condition nonzero(gpuemit_buffer mask);
  // Until then, buffers are new ones. A call that does not wait may leave a fault on them.
  void stop_caching() { is_caching_ = false; }
  // A graph uses the context's scratch memory and these arrays, for as long as it likes.
  void keep_for_graph(nb::object array = {});

  // Makes each of two streams wait for the other's work so far. The host does not wait.
  [[nodiscard]] gpuemit_status join(void* other_stream) const;

  Forecast compactions;
  Forecast listings;
  Forecast repeats;
  std::unordered_map<std::string, CachedKernel> kernels;

 private:
  // Registering a call's arrays takes a third as long as a short call, and allocators give out the
  // same addresses again. A registration owns no memory, so one whose array has gone does no harm.
  struct Cached {
    Registration registration{};
    uint64_t last_call = 0;
    Owned<gpuemit_buffer> buffer;
    Owned<gpuemit_condition> nonzero;
  };

  void set_stream(Stream stream);
  void follow_settings();

  int32_t device_;
  uint64_t settings_version_ = 0;
  uint64_t call_ = 1;
  bool is_caching_ = true;
  bool has_graphs_ = false;
  std::vector<nb::object> in_graphs_;
  Stream stream_;
  Owned<gpuemit_context> context_;
  std::array<Cached, 32> cache_;
  std::vector<Owned<gpuemit_buffer>> uncached_buffers_;
  std::vector<Owned<gpuemit_condition>> uncached_conditions_;
};

}  // namespace gpuemit::python
