#include <algorithm>
#include <cstring>

#include "cuda/frame.cuh"

namespace gpuemit::gpu {
namespace {

// Long lists travel as kernel parameters too: unlike a copy's source, a graph keeps those.
struct Parcel {
  static constexpr int kWords = 1000;

  uint32_t* to;
  uint32_t length;
  uint32_t words[kWords];
};

__global__ void deliver(const __grid_constant__ Parcel parcel) {
  if (threadIdx.x < parcel.length) parcel.to[threadIdx.x] = parcel.words[threadIdx.x];
}

template <class T>
int64_t bytes_of(const std::vector<T>& items) {
  static_assert(sizeof(T) % 8 == 0);
  return static_cast<int64_t>(items.size() * sizeof(T));
}

class ListWriter {
 public:
  explicit ListWriter(const Launch& launch) : launch_(launch) {}

  template <class T, int kInline>
  void write(List<T, kInline>& list, const std::vector<T>& items) {
    list.length = static_cast<int32_t>(items.size());
    if (list.length <= kInline) {
      std::copy(items.begin(), items.end(), list.items);
    } else {
      list.spilled = static_cast<const T*>(spill(items.data(), bytes_of(items)));
    }
  }

 private:
  const void* spill(const void* items, int64_t bytes) {
    const Job& job = launch_.job;
    if (next_ == nullptr) {
      next_ = launch_.scratch.lists.reserve(bytes_of(job.accounts) + bytes_of(job.operands) +
                                            bytes_of(job.columns) + bytes_of(job.terms) +
                                            bytes_of(job.constants));
    }
    Parcel parcel{};
    for (int64_t done = 0; done < bytes; done += sizeof parcel.words) {
      const int64_t size = lesser<int64_t>(bytes - done, sizeof parcel.words);
      parcel.to = reinterpret_cast<uint32_t*>(next_ + done);
      parcel.length = static_cast<uint32_t>(size / 4);
      std::memcpy(parcel.words, static_cast<const std::byte*>(items) + done, size);
      launch_.device.launch(shape_of(deliver, Parcel::kWords), 1, parcel);
    }
    next_ += bytes;
    return next_ - bytes;
  }

  const Launch& launch_;
  std::byte* next_ = nullptr;
};

struct Header {
  Carry carry;
  uint32_t byte_locks[kByteLocks];
};

struct Listed {
  GPUEMIT_ANYWHERE const Account& operator[](int index) const { return accounts[index]; }
  GPUEMIT_ANYWHERE size_t size() const { return length; }

  const Account* accounts;
  size_t length;
};

// The host opens the accounts itself if it can, which saves every warp the time.
int64_t known_items_of(const Job& job) {
  const auto is_on_device = [](const Account& account) {
    return (account.heeded || account.side_by_side) && account.known_length == kLengthOnDevice;
  };
  if (std::ranges::any_of(job.accounts, is_on_device)) return kLengthOnDevice;
  const Opening opening =
      open_accounts<OneThread>(Listed{job.accounts.data(), job.accounts.size()}, job.stamp);
  return opening.fault == 0 ? opening.items : kLengthOnDevice;
}

}  // namespace

Frame frame_of(const Launch& launch, int64_t words) {
  Frame frame{};
  auto* header = reinterpret_cast<Header*>(launch.scratch.fixed.reserve(sizeof(Header)));
  // A graph's launches may hold different blocks of this arena, and each needs its own epoch.
  constexpr int64_t kControlBytes = sizeof(ChainControl);
  Arena& chain = launch.scratch.chain;
  auto* control = reinterpret_cast<ChainControl*>(chain.reserve(kControlBytes + words * 8));
  frame.chain = {control, reinterpret_cast<uint64_t*>(control + 1),
                 (chain.size() - kControlBytes) / 8};
  frame.byte_locks = header->byte_locks;
  frame.carry = &header->carry;
  frame.known_items = known_items_of(launch.job);
  frame.is_last = true;
  frame.stamp = launch.job.stamp;
  frame.report = launch.job.report;
  frame.signal = launch.signal;
  ListWriter lists(launch);
  lists.write(frame.constants, launch.job.constants);  // First, as vectors are read from it.
  lists.write(frame.accounts, launch.job.accounts);
  lists.write(frame.operands, launch.job.operands);
  lists.write(frame.columns, launch.job.columns);
  lists.write(frame.terms, launch.job.terms);
  return frame;
}

}  // namespace gpuemit::gpu
