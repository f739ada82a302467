// A back end, with the objects made on it.
#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <typeinfo>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "core/backend.hpp"
#include "core/faults.hpp"
#include "core/handles.hpp"
#include "core/intrusive_list.hpp"
#include "core/label.hpp"
#include "core/lengths/forecast.hpp"
#include "core/lengths/relay.hpp"
#include "core/memory/chunks.hpp"
#include "core/memory/states_on_host.hpp"
#include "core/overlaps.hpp"

namespace gpuemit::core {

class Buffer;

// Anything that a handle names, but a context.
class Object {
 public:
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;

  [[nodiscard]] Id id() const { return id_; }

 private:
  friend class Context;
  Id id_ = 0;
  Id reached_from_ = 0;  // The way back, while destroy() walks the dependents.
  std::vector<Id> sources_;
  std::unordered_set<Id> dependents_;
};

// The values of GPUEMIT_OPTION_HOST_WORK.
enum class HostWork : uint8_t { kQuicker, kDevice, kHost };

[[noreturn]] void refuse_handle(Id id, const Label& label, const char* kind);
[[noreturn]] void refuse_wait_in_capture();

class Context : public std::enable_shared_from_this<Context> {
 public:
  static constexpr const char* kKind = "context";

  static Id open(std::unique_ptr<Backend> backend, HostWork host_work);
  explicit Context(std::unique_ptr<Backend> backend) : backend_(std::move(backend)) {}

  using Held = std::list<std::shared_ptr<const void>>;

  // Holds a context's lock and device for the length of one call.
  class Visit {
   public:
    // `handle` is the context's own, or that of anything made on it.
    Visit(const char* call, const void* handle, const Label& label, const char* kind);
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit();

    [[nodiscard]] Context& context() const { return *context_; }

   private:
    Held ending_;
    std::shared_ptr<Context> context_;
    std::unique_lock<std::mutex> lock_;
  };

  template <class T>
  T& find(const void* handle, const Label& label) {
    const Id id = id_of(handle);
    if constexpr (std::is_same_v<T, Context>) {
      if (id == id_) return *this;
    } else if (const auto found = objects_.find(id); found != objects_.end()) {
      Object& object = *found->second;
      if (typeid(object) == typeid(T)) return static_cast<T&>(object);
    } else if (id != id_ && owner_of(id) != nullptr) {
      refuse(label.str(), "belongs to another context");
    }
    refuse_handle(id, label, T::kKind);
  }

  template <class T>
  T* find_optional(const void* handle, const Label& label) {
    return handle == nullptr ? nullptr : &find<T>(handle, label);
  }

  // The object ends when any of its sources does.
  Id add(std::unique_ptr<Object> object, std::vector<Id> sources = {});
  void destroy(Id id) noexcept;
  void close() noexcept;
  void end_after_unlocking(Held& held) noexcept { ending_.splice(ending_.end(), held); }

  [[nodiscard]] Backend& backend() const { return *backend_; }
  // A new call id for the faults of the current call.
  Fault next_call_id() { return call_ids_.next(call_); }
  [[nodiscard]] CallIds& call_ids() { return call_ids_; }
  // The most that stays cached between calls; -1 leaves that to the back end.
  void set_cache_limit(int64_t bytes);

  HostWork host_work = HostWork::kDevice;
  bool checks_bounds = true;  // In kernels that are compiled from now on.

  // The buffers that may carry a fault.
  IntrusiveList<Length> may_have_faults;
  uint32_t exposures = 0;

  // Kept between calls, so that a repeated call allocates nothing.
  Job job;
  std::vector<Participant> participants;
  OverlapCheck overlap_check;
  StatesOnHost states_on_host;
  Forecast forecast;
  Chunker chunker;
  FaultRelay relay{*this};

 private:
  void keep_to_cache_limit() noexcept;

  std::mutex mutex_;
  std::unique_ptr<Backend> backend_;
  Held ending_;
  std::unordered_map<Id, std::unique_ptr<Object>> objects_;
  Id id_ = 0;
  const char* call_ = "";
  CallIds call_ids_;
  int64_t cache_limit_ = -1;
};

}  // namespace gpuemit::core
