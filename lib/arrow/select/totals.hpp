// The numbers that a result's columns depend on. A GPU finds them all before the host waits.
#pragma once

#include <functional>

#include "arrow/workspace.hpp"
#include "core/call.hpp"

namespace gpuemit::arrow {

[[noreturn]] void fail_for_offsets(const Field& field);
[[noreturn]] void fail_for_size(const Field& field);

class Totals {
 public:
  // A column call, which waits if it is given a count. It may overflow.
  using Work = std::function<void(int64_t* count)>;
  using Then = std::function<void(int64_t total)>;

  explicit Totals(const Workspace& space) : space_(space) {}
  Totals(const Totals&) = delete;
  Totals& operator=(const Totals&) = delete;
  ~Totals();

  // The total is what the last of the work's outputs needs. `then` gets it by the end of finish().
  void add(const Field& field, const std::vector<std::shared_ptr<Vector>>& outputs,
           const Work& work, Then then);
  void add_count(const Field& field, const core::Condition& condition, Then then);
  // finish() runs it last, so that what it reads from a GPU is ready.
  void at_end(std::function<void()> read) { reads_.push_back(std::move(read)); }
  // Waits once, and once more for each level of totals that depend on others.
  void finish();

 private:
  struct Pending {
    const Field* field;
    std::vector<std::shared_ptr<Vector>> outputs;
    Then then;
  };

  [[nodiscard]] std::vector<core::BufferStatus> wait_for(const std::vector<Pending>& round) const;

  const Workspace& space_;
  std::vector<Pending> pending_;
  std::vector<std::function<void()>> reads_;
};

}  // namespace gpuemit::arrow
