// The C entry points: handles, and exceptions turned into statuses.
#include <map>
#include <mutex>
#include <utility>

#include "exchange.hpp"
#include "gpuemit_mpi.h"

using namespace gpuemit::mpi;  // NOLINT(google-build-using-namespace)

namespace {

thread_local char last_error[sizeof(Error::text) + 64];
// A failure in the Fortran module, which this thread's next call shares with the other ranks.
thread_local Error pending;

// Handles are ids that are never used again, so a stale one is an error.
class Registry {
 public:
  // Never destroyed: exit handlers may still be using their handles.
  static Registry& get() {
    static auto* const instance = new Registry;
    return *instance;
  }

  gpuemit_exchange add(std::unique_ptr<Exchange> exchange) {
    const std::lock_guard lock(mutex_);
    const auto handle = reinterpret_cast<gpuemit_exchange>(++issued_ * 0x9e3779b97f4a7c15);
    exchanges_.emplace(handle, std::move(exchange));
    return handle;
  }

  Exchange& find(gpuemit_exchange handle) {
    const std::lock_guard lock(mutex_);
    const auto found = exchanges_.find(handle);
    if (found != exchanges_.end()) return *found->second;
    if (handle == nullptr) refuse("exchange: is null");
    throw Error(GPUEMIT_INVALID_HANDLE, "exchange: was destroyed, or is not an exchange");
  }

  void remove(gpuemit_exchange handle) {
    const std::lock_guard lock(mutex_);
    exchanges_.erase(handle);
  }

 private:
  std::mutex mutex_;
  std::map<gpuemit_exchange, std::unique_ptr<Exchange>> exchanges_;
  uintptr_t issued_ = 0;
};

bool mpi_is_running() {
  int has_begun = 0;
  int has_ended = 0;
  MPI_Initialized(&has_begun);
  MPI_Finalized(&has_ended);
  return has_begun != 0 && has_ended == 0;
}

void require_mpi() {
  if (mpi_is_running()) return;
  throw Error(GPUEMIT_UNAVAILABLE, "the call must come between MPI_Init and MPI_Finalize");
}

template <class Body>
Error guard(const char* call, const Body& body) noexcept {
  const Error error = failure_of(body);
  pending = {};
  if (error.status != GPUEMIT_OK) {
    std::snprintf(last_error, sizeof last_error, "%s: %s", call, error.text);
  }
  return error;
}

template <class Body>
Error collective(const char* call, gpuemit_exchange handle, const Body& body) noexcept {
  return guard(call, [&] {
    Exchange& exchange = Registry::get().find(handle);
    require_mpi();
    Agreement all(exchange.communicator(), pending);
    body(exchange, all);
  });
}

void create_exchange(gpuemit_context context, MPI_Comm communicator, gpuemit_exchange* exchange) {
  if (exchange != nullptr) *exchange = nullptr;
  require_mpi();
  if (communicator == MPI_COMM_NULL) refuse("communicator: is MPI_COMM_NULL");
  int joins_groups = 0;
  MPI_Comm_test_inter(communicator, &joins_groups);
  if (joins_groups != 0) refuse("communicator: is an intercommunicator");
  MPI_Comm own = MPI_COMM_NULL;
  if (MPI_Comm_dup(communicator, &own) != MPI_SUCCESS) {
    refuse("communicator: MPI could not duplicate it");
  }
  // After an error within MPI the ranks could agree on nothing, and would hang.
  MPI_Comm_set_errhandler(own, MPI_ERRORS_ARE_FATAL);

  Agreement all(own, pending);
  gpuemit_exchange made = nullptr;
  all.attempt([&] {
    if (exchange == nullptr) refuse("exchange: is null");
    made = Registry::get().add(std::make_unique<Exchange>(context, own));
  });
  try {
    all.reach();
  } catch (...) {
    if (made != nullptr) Registry::get().remove(made);
    MPI_Comm_free(&own);
    throw;
  }
  if (exchange != nullptr) *exchange = made;
}

}  // namespace

const char* gpuemit_exchange_last_error(void) { return last_error; }

gpuemit_status gpuemit_exchange_create(gpuemit_context context, MPI_Comm communicator,
                                       gpuemit_exchange* exchange) {
  return guard(__func__, [&] { create_exchange(context, communicator, exchange); }).status;
}

gpuemit_status gpuemit_exchange_destroy(gpuemit_exchange exchange) {
  if (exchange == nullptr) return GPUEMIT_OK;
  const auto destroy = [&] {
    MPI_Comm own = Registry::get().find(exchange).communicator();
    Registry::get().remove(exchange);
    if (mpi_is_running()) MPI_Comm_free(&own);
  };
  return guard(__func__, destroy).status;
}

gpuemit_status gpuemit_exchange_migrate(gpuemit_exchange exchange, int32_t columns,
                                        const gpuemit_buffer* buffers, gpuemit_buffer ranks,
                                        int32_t flags, int64_t* count) {
  int64_t rows = 0;
  const Error error = collective(__func__, exchange, [&](Exchange& found, Agreement& all) {
    found.migrate(all, columns, buffers, ranks, flags, rows);
  });
  if (count != nullptr) *count = error.status == GPUEMIT_OK || error.only_lacks_room ? rows : 0;
  return error.status;
}

gpuemit_status gpuemit_exchange_plan(gpuemit_exchange exchange, gpuemit_buffer rows, int64_t base,
                                     gpuemit_buffer ranks, int64_t* count) {
  int64_t arrivals = 0;
  const Error error = collective(__func__, exchange, [&](Exchange& found, Agreement& all) {
    found.plan(all, rows, base, ranks, arrivals);
  });
  if (count != nullptr) *count = arrivals;
  return error.status;
}

gpuemit_status gpuemit_exchange_send(gpuemit_exchange exchange, int32_t columns,
                                     const gpuemit_buffer* inputs, const gpuemit_buffer* outputs,
                                     int32_t flags) {
  const auto send = [&](Exchange& found, Agreement& all) {
    found.send(all, columns, inputs, outputs, flags);
  };
  return collective(__func__, exchange, send).status;
}

gpuemit_status gpuemit_exchange_reply(gpuemit_exchange exchange, int32_t columns,
                                      const gpuemit_buffer* inputs, const gpuemit_buffer* outputs,
                                      int32_t flags) {
  const auto reply = [&](Exchange& found, Agreement& all) {
    found.reply(all, columns, inputs, outputs, flags);
  };
  return collective(__func__, exchange, reply).status;
}

// For the Fortran module alone.
extern "C" {

gpuemit_status gpuemit_exchange_fortran_create(gpuemit_context context, int communicator,
                                               gpuemit_exchange* exchange) {
  MPI_Comm in_c = mpi_is_running() ? MPI_Comm_f2c(communicator) : MPI_COMM_NULL;
  return gpuemit_exchange_create(context, in_c, exchange);
}

void gpuemit_exchange_fortran_fail(gpuemit_status status, const char* cause) {
  if (pending.status == GPUEMIT_OK) pending = {status, cause};
}
}
