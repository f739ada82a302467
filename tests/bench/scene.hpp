// The buffers of a case that runs on either device, through the C interface alone.
#pragma once

#include <memory>

#include "batch.hpp"
#include "counts.hpp"
#include "cpu/host.hpp"

namespace gpuemit::bench {

// Two scenes that are set up alike have the same data. An item of 0 bytes is a BIT.
class Scene {
 public:
  Scene(const char* device, int threads) : context_(device) {
    check(gpuemit_context_set_option(context_.handle(), GPUEMIT_OPTION_THREADS, threads));
  }

  gpuemit_buffer empty(int item_bytes, int64_t capacity) {
    if (item_bytes == 0) return context_.create(GPUEMIT_BIT, capacity);
    return is_record(item_bytes) ? context_.create(GPUEMIT_UINT8, capacity, item_bytes)
                                 : context_.create(unsigned_type(item_bytes), capacity);
  }

  // Its items are part of the results. It begins full of zeros.
  gpuemit_buffer output(int item_bytes, int64_t items) {
    gpuemit_buffer buffer = outputs_.emplace_back(empty(item_bytes, items));
    check(gpuemit_buffer_set_length(buffer, items));
    return buffer;
  }

  gpuemit_buffer random(int item_bytes, int64_t items) {
    const uint64_t sequence = kArraySequence + arrays_made_++;
    return made_of<uint64_t>(item_bytes, items, [=](int64_t i) { return random_at(sequence, i); });
  }

  gpuemit_buffer ones(int item_bytes, int64_t items) {
    return made_of<uint64_t>(item_bytes, items, [](int64_t /*i*/) { return ~uint64_t{0}; });
  }

  gpuemit_buffer words(int64_t items, const std::function<uint32_t(int64_t)>& word_at) {
    return made_of<uint32_t>(sizeof(uint32_t), items, word_at);
  }

  gpuemit_buffer indices(const Indices& shape) {
    return words(shape.items, [&](int64_t i) { return index_at(shape, i); });
  }

  // It keeps half of the items at random, and among them those at both ends.
  gpuemit_condition half(int64_t items) {
    return nonzero(made_of<uint64_t>(0, items, [=](int64_t i) {
      return i == 0 || i == (items - 1) / 64 ? ~uint64_t{0} : random_at(kKeepSequence, i);
    }));
  }

  // Its last result is part of the results.
  Batch& batch(int64_t rows, const std::vector<BatchColumn>& columns) {
    batch_ = std::make_unique<Batch>(context_, rows, columns);
    return *batch_;
  }

  // The host learns lengths when it waits, so wait() loads this one again.
  void hide_length(gpuemit_buffer buffer, gpuemit_buffer length) {
    check(gpuemit_buffer_load_length(buffer, length));
    hidden_.emplace_back(buffer, length);
  }

  void wait() const {
    check(gpuemit_context_synchronize(context_.handle()));
    for (const auto& [buffer, length] : hidden_) check(gpuemit_buffer_load_length(buffer, length));
  }

  // A hash of each output's length and items.
  [[nodiscard]] std::vector<size_t> results() const {
    std::vector<size_t> hashes;
    const auto add = [&](gpuemit_buffer buffer) {
      if (buffer == nullptr) return;
      gpuemit_type type{};
      int64_t width = 0;
      check(gpuemit_buffer_describe(buffer, &type, &width, nullptr));
      const int64_t length = length_of(buffer);
      std::string bytes(bytes_of(scalar_bytes(type) * width, length), 0);
      check(gpuemit_buffer_read(buffer, 0, length, bytes.data()));
      hashes.push_back(std::hash<std::string>{}(bytes) + length);
    };
    for (gpuemit_buffer buffer : outputs_) add(buffer);
    for (int column = 0; batch_ != nullptr && column < batch_->columns(); ++column) {
      const ColumnBuffers buffers = batch_->result(column);
      for (gpuemit_buffer buffer : {buffers.values, buffers.validity, buffers.offsets}) add(buffer);
    }
    return hashes;
  }

 private:
  static int64_t bytes_of(int64_t item_bytes, int64_t items) {
    return item_bytes == 0 ? (items + 7) / 8 : item_bytes * items;
  }

  template <class Word>
  gpuemit_buffer made_of(int item_bytes, int64_t items,
                         const std::function<Word(int64_t)>& word_at) {
    constexpr int64_t kWordsForThreads = 1 << 16;
    const auto length = detail::divide_up<int64_t>(bytes_of(item_bytes, items), sizeof(Word));
    const auto data = std::make_unique_for_overwrite<Word[]>(length);
    in_parts(length < kWordsForThreads ? 1 : usable_cores(), length,
             [&](int64_t first, int64_t end) {
               for (int64_t i = first; i < end; ++i) data[i] = word_at(i);
             });
    gpuemit_buffer buffer = empty(item_bytes, items);
    check(gpuemit_buffer_write(buffer, 0, items, data.get()));
    return buffer;
  }

  Context context_;
  std::unique_ptr<Batch> batch_;
  std::vector<gpuemit_buffer> outputs_;
  std::vector<std::pair<gpuemit_buffer, gpuemit_buffer>> hidden_;
  int arrays_made_ = 0;
};

}  // namespace gpuemit::bench
