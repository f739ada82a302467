#include <algorithm>
#include <cstring>

#include "cuda/common/job_params.cuh"

namespace gpuemit::gpu {
namespace {

// Long lists travel as kernel parameters too: unlike a copy's source, a graph keeps those.
template <int kWords>
struct ParamUpload {
  uint32_t* to;
  int32_t length;
  uint32_t words[kWords];
};

constexpr int kUploadThreads = 256;
// A launch takes longer with more parameters, and can have 32,764 bytes of them.
constexpr int kShortUploadWords = 1000;
constexpr int kLongUploadWords = 8000;

template <int kWords>
__global__ void upload_kernel(const __grid_constant__ ParamUpload<kWords> upload) {
  await_earlier_launch();
  const int word = blockIdx.x * kUploadThreads + threadIdx.x;
  if (word < upload.length) upload.to[word] = upload.words[word];
}

template <int kWords>
void upload(Device& device, std::byte* to, const std::vector<std::byte>& bytes) {
  ParamUpload<kWords> part;
  for (size_t done = 0; done < bytes.size(); done += sizeof part.words) {
    part.to = reinterpret_cast<uint32_t*>(to + done);
    part.length = static_cast<int32_t>(lesser(bytes.size() - done, sizeof part.words) / 4);
    std::memcpy(part.words, bytes.data() + done, part.length * sizeof(uint32_t));
    device.launch(shape_of(upload_kernel<kWords>, kUploadThreads),
                  divide_up(part.length, kUploadThreads), part);
  }
}

template <class T>
int64_t bytes_of(const std::vector<T>& items) {
  static_assert(sizeof(T) % 8 == 0);
  return static_cast<int64_t>(items.size() * sizeof(T));
}

class ListWriter {
 public:
  explicit ListWriter(const Launch& launch)
      : launch_(launch), spilled_(launch.scratch.spilled_lists) {
    spilled_.clear();
  }

  template <class T, int kInline>
  void write(List<T, kInline>& list, const std::vector<T>& items) {
    list.length = static_cast<int32_t>(items.size());
    if (list.length <= kInline) {
      std::copy(items.begin(), items.end(), list.items);
    } else {
      list.spilled = static_cast<const T*>(spill(items.data(), bytes_of(items)));
    }
  }

  // All the long lists go together.
  void send() const {
    if (spilled_.size() <= kShortUploadWords * sizeof(uint32_t))
      return upload<kShortUploadWords>(launch_.device, first_, spilled_);
    upload<kLongUploadWords>(launch_.device, first_, spilled_);
  }

 private:
  const void* spill(const void* items, int64_t bytes) {
    const Job& job = launch_.job;
    if (first_ == nullptr) {
      first_ = launch_.scratch.lists.reserve(bytes_of(job.args) + bytes_of(job.operands) +
                                             bytes_of(job.columns) + bytes_of(job.terms) +
                                             bytes_of(job.constants));
    }
    const auto* begin = static_cast<const std::byte*>(items);
    spilled_.insert(spilled_.end(), begin, begin + bytes);
    return first_ + spilled_.size() - bytes;
  }

  const Launch& launch_;
  std::vector<std::byte>& spilled_;
  std::byte* first_ = nullptr;
};

struct Header {
  LaunchHandoff handoff;
  uint32_t byte_locks[kByteLocks];
};

bool reads_states(const Job& job) {
  return std::ranges::any_of(job.args, [](const BufferArg& arg) {
    return arg.generation != 0 ||
           ((arg.stops_on_fault || arg.same_length) && arg.known_length == kLengthOnDevice);
  });
}

// The job's buffers, for the host. Where it does not know a length, the job does not read it.
struct KnownArgs {
  GPUEMIT_HOST_DEVICE BufferArg operator[](int index) const {
    BufferArg arg = args[index];
    arg.known_length = greater<int64_t>(arg.known_length, 0);
    return arg;
  }
  GPUEMIT_HOST_DEVICE size_t size() const { return length; }

  const BufferArg* args;
  size_t length;
};

// A report clears faults, and an appended or in-place output changes a length that is read.
bool changes_states(const Job& job) {
  return job.report != nullptr || std::ranges::any_of(job.args, [](const BufferArg& arg) {
           return arg.role == Role::kAppend || arg.role == Role::kInPlace;
         });
}

Header* header_of(const Launch& launch) {
  return reinterpret_cast<Header*>(launch.scratch.fixed.reserve(sizeof(Header)));
}

}  // namespace

int64_t known_items_of(const Launch& launch) {
  const Job& job = launch.job;
  if (launch.rows != nullptr || reads_states(job)) return kLengthOnDevice;
  const InputStatus input_status =
      detail::read_lengths<OneThread>(KnownArgs{job.args.data(), job.args.size()}, job.call_id);
  return input_status.fault == 0 ? input_status.items : kLengthOnDevice;
}

ScanMemory scan_of(const Launch& launch, int64_t words) {
  // A graph's launches may hold different blocks of this arena, and each needs its own epoch.
  constexpr int64_t kControlBytes = sizeof(ScanControl);
  Arena& scan = launch.scratch.scan;
  auto* control = reinterpret_cast<ScanControl*>(scan.reserve(kControlBytes + words * 8));
  return {control, reinterpret_cast<uint64_t*>(control + 1), (scan.size() - kControlBytes) / 8};
}

void write_args(const Launch& launch, BufferArgList& args) {
  ListWriter lists(launch);
  lists.write(args, launch.job.args);
  lists.send();
}

int64_t* step_rows_of(const Launch& launch) { return handoff_of(launch)->step_rows; }

LaunchHandoff* handoff_of(const Launch& launch) { return &header_of(launch)->handoff; }

JobParams job_params(const Launch& launch, int64_t words) {
  JobParams params{};
  Header* header = header_of(launch);
  params.scan = scan_of(launch, words);
  params.byte_locks = header->byte_locks;
  params.handoff = &header->handoff;
  params.known_items = known_items_of(launch);
  params.step_rows = launch.rows;
  params.max_step_rows = launch.job.bound;
  params.ending = launch.ending;
  params.commit_waits =
      launch.ending == Ending::kCommits && reads_states(launch.job) && changes_states(launch.job);
  params.bad_index = launch.job.bad_index;
  params.call_id = launch.job.call_id;
  params.report = launch.job.report;
  params.signal = launch.signal;
  ListWriter lists(launch);
  lists.write(params.constants, launch.job.constants);  // First, as vectors are read from it.
  lists.write(params.args, launch.job.args);
  lists.write(params.operands, launch.job.operands);
  lists.write(params.columns, launch.job.columns);
  lists.write(params.terms, launch.job.terms);
  lists.send();
  return params;
}

Job& new_step_job(const Launch& launch, int64_t bound) {
  Job& job = launch.scratch.step_job;
  job.operands.clear();
  job.args.clear();
  job.terms.clear();
  job.columns.clear();
  job.constants.clear();
  job.bound = bound;
  return job;
}

int32_t add_array(Job& job, const Array& array, int64_t length, Role role) {
  const bool is_first = job.args.empty();
  job.operands.push_back({array, length, false});
  job.args.push_back(
      {nullptr, length, length, length, role, Argument::kBuffer, 0, is_first, false, 0});
  return static_cast<int32_t>(job.args.size()) - 1;
}

}  // namespace gpuemit::gpu
