// An operation that ends by running another one, as a step.
//
// Its own last kernel commits the call's lengths, and says how many rows the step has. The step's
// job has the same memory, but states in the handoff, so the kernels that run it need not know.
#pragma once

#include "cuda/common/job_params.cuh"

namespace gpuemit::gpu {

// For the warp that commits, beforehand. `start` is that of an appended output.
__device__ inline void ready_step(const JobParams& job, int64_t rows, int64_t start = 0) {
  if (lane_index() == 0) {
    job.handoff->step_input = {static_cast<uint64_t>(rows), 0, 0, 0, 0};
    job.handoff->step_appended = {static_cast<uint64_t>(start), 0, 0, 0, 0};
  }
}

// Operands are added in the order that core::Call has.
class Step {
 public:
  // It has at most `bound` rows.
  Step(const Launch& whole, int64_t bound)
      : whole_(whole), job_(whole.scratch.step_job), handoff_(handoff_of(whole)) {
    job_.operands.clear();
    job_.args.clear();
    job_.terms.clear();
    job_.columns.clear();
    job_.bound = bound;
    job_.call_id = whole.job.call_id;
  }

  int16_t read_same_length(const Operand& operand) {
    return add(operand, {&handoff_->step_input, job_.bound, job_.bound, kLengthOnDevice,
                         Role::kRead, Argument::kInput, 0, true, true, 0});
  }

  // One of the call's inputs, with its own length.
  int16_t read(int32_t operand) {
    BufferArg arg = whole_.job.args[operand];
    arg.same_length = arg.stops_on_fault = false;
    return add(whole_.job.operands[operand], arg);
  }

  // One of the call's outputs, for one of the step's inputs.
  void write_column(int32_t input, int32_t operand) {
    BufferArg arg = whole_.job.args[operand];
    const bool appends = arg.role == Role::kAppend;
    arg.state = appends ? &handoff_->step_appended : &handoff_->step_replaced;
    arg.known_length = appends ? kLengthOnDevice : 0;
    arg.stops_on_fault = false;
    job_.columns.push_back({input, add(whole_.job.operands[operand], arg)});
  }

  [[nodiscard]] Launch launch() const { return {whole_.device, whole_.scratch, job_}; }
  [[nodiscard]] Job& job() const { return job_; }

 private:
  int16_t add(const Operand& operand, const BufferArg& arg) {
    job_.operands.push_back(operand);
    job_.args.push_back(arg);
    job_.args.back().generation = 0;  // After a move, the step has no rows.
    return static_cast<int16_t>(job_.args.size() - 1);
  }

  const Launch& whole_;
  Job& job_;
  LaunchHandoff* handoff_;
};

}  // namespace gpuemit::gpu
