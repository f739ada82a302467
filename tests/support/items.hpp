// Host arrays of any type and width: what tests put into buffers and expect back.
#pragma once

#include <gpuemit.h>

#include <array>
#include <cstdint>
#include <iosfwd>
#include <utility>
#include <vector>

namespace gpuemit::test {

using Bytes = std::vector<uint8_t>;
// One element for each item: 1 to keep it, 0 to drop it.
using Mask = std::vector<uint8_t>;
// Holds every scalar of every type exactly.
using Exact = long double;

inline constexpr int64_t kMaxItems = int64_t{1} << 48;
inline constexpr int64_t kMaxItemBytes = int64_t{1} << 30;
// The largest item that the back ends take in tiles. They move a wider one in pieces.
inline constexpr int64_t kMaxNarrowBytes = 65536;

inline constexpr std::array kIntegerTypes{GPUEMIT_INT8,   GPUEMIT_UINT8, GPUEMIT_INT16,
                                          GPUEMIT_UINT16, GPUEMIT_INT32, GPUEMIT_UINT32,
                                          GPUEMIT_INT64,  GPUEMIT_UINT64};
inline constexpr std::array kTypes{
    GPUEMIT_BIT,     GPUEMIT_INT8,    GPUEMIT_UINT8,   GPUEMIT_INT16,  GPUEMIT_UINT16,
    GPUEMIT_INT32,   GPUEMIT_UINT32,  GPUEMIT_INT64,   GPUEMIT_UINT64, GPUEMIT_FLOAT32,
    GPUEMIT_FLOAT64, GPUEMIT_FLOAT16, GPUEMIT_BFLOAT16};

struct TypeFacts {
  const char* name;
  int bytes;  // 1 for BIT, which Items keeps unpacked.
  bool real;
  Exact lowest;
  Exact highest;
};

const TypeFacts& facts(gpuemit_type type);

struct Shape {
  Shape(gpuemit_type scalar, int64_t scalars = 1) : type(scalar), width(scalars) {}  // NOLINT

  [[nodiscard]] bool is_bits() const { return type == GPUEMIT_BIT; }
  [[nodiscard]] int64_t item_bytes() const { return facts(type).bytes * width; }

  gpuemit_type type;
  int64_t width;
};

inline Shape records(int64_t size) { return {GPUEMIT_UINT8, size}; }
std::ostream& operator<<(std::ostream& out, Shape shape);

// A BIT takes a whole byte here, so that code which moves items needs no special case.
class Items {
 public:
  explicit Items(Shape shape, int64_t length = 0);
  Items(Shape shape, Bytes bytes);

  // These convert from and to the library's layout, with eight BITs in a byte.
  static Items unpack(Shape shape, int64_t length, Bytes packed);
  [[nodiscard]] Bytes packed() const;

  [[nodiscard]] Shape shape() const { return shape_; }
  [[nodiscard]] int64_t item_bytes() const { return item_bytes_; }
  [[nodiscard]] int64_t length() const { return std::ssize(bytes_) / item_bytes_; }
  [[nodiscard]] const Bytes& bytes() const& { return bytes_; }
  [[nodiscard]] Bytes bytes() && { return std::move(bytes_); }
  [[nodiscard]] const uint8_t* at(int64_t item) const { return bytes_.data() + item * item_bytes_; }
  [[nodiscard]] uint8_t* at(int64_t item) { return bytes_.data() + item * item_bytes_; }

  // An item's first scalar.
  [[nodiscard]] Exact value(int64_t item) const;
  void set(int64_t item, Exact value);

  [[nodiscard]] Items slice(int64_t first, int64_t length) const;
  void overwrite(int64_t first, const Items& items);

 private:
  Shape shape_;
  int64_t item_bytes_;
  Bytes bytes_;
};

Items operator+(const Items& front, const Items& back);

Items numbers(gpuemit_type type, const std::vector<Exact>& values);
inline Items ints(const std::vector<Exact>& values) { return numbers(GPUEMIT_INT32, values); }
inline Items byte_mask(const Mask& mask) { return {GPUEMIT_UINT8, mask}; }
Items sequence(gpuemit_type type, int64_t first, int64_t length);

}  // namespace gpuemit::test
