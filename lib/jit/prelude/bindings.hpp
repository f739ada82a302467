// The types that bound names have in a body. The device's own header comes first.
#pragma once

#include "jit/prelude/arguments.hpp"
#include "jit/prelude/numbers.hpp"

namespace gpuemit::jit {

template <class T>
GPUEMIT_INLINE typename Read<T>::Value scalar(const Input& input) {
  T value;
  memcpy(&value, &input.value, sizeof value);
  return value;
}

// Checks the indices of one array.
struct Bounds {
  template <class Index>
  GPUEMIT_INLINE bool allow(Index index, int64_t size) const {
    return !kChecksBounds || checker.allow(index, size, code, item, position);
  }

  Checker checker;
  detail::FaultCode code;
  int64_t item;
  int position;  // Among the inputs, or -1 for the scalars of an item.
};

// What an access out of bounds gets instead.
template <class T, int kWidth>
GPUEMIT_DEVICE T spare_item[kWidth] = {};
// NVRTC spends time on each scalar of an initialiser.
template <class T, int kWidth>
GPUEMIT_DEVICE uint64_t spare_words[(sizeof(T) * kWidth + 7) / 8];

template <class T, int kWidth>
GPUEMIT_INLINE T* spare() {
  if constexpr (kWidth <= 1024) {
    return spare_item<T, kWidth>;
  } else {
    return reinterpret_cast<T*>(spare_words<T, kWidth>);
  }
}

// A half that cannot be written is simply a float.
template <class T>
GPUEMIT_INLINE T& element(T& scalar) {
  return scalar;
}
template <int kFractionBits>
GPUEMIT_INLINE float element(const Half<kFractionBits>& scalar) {
  return scalar;
}

template <class T>
constexpr bool kIsBool = false;
template <>
inline constexpr bool kIsBool<bool> = true;

template <class T>
GPUEMIT_INLINE int refuse_as_number() {
  static_assert(sizeof(T) == 0,
                "an item of a wide array is no number; use its scalars, as a[j][k]");
  return 0;
}

// One item of a wide array.
template <class T, int kWidth>
struct Row {
  GPUEMIT_INLINE decltype(auto) operator[](int64_t index) const {
    return element(*(bounds.allow(index, kWidth) ? scalars + index : spare<T, kWidth>()));
  }
  GPUEMIT_INLINE operator T*() const { return scalars; }  // NOLINT(google-explicit-constructor)
  // Assigning a row would change no scalar.
  Row& operator=(const Row&) = delete;

  // These would silently work on its address.
  template <class Other>
  GPUEMIT_INLINE bool operator==(const Other& /*other*/) const {
    return refuse_as_number<Other>();
  }
  template <class Other>
  GPUEMIT_INLINE int operator<=>(const Other& /*other*/) const {
    return refuse_as_number<Other>();
  }
  template <class Other, int kOtherWidth>
  GPUEMIT_INLINE int operator-(const Row<Other, kOtherWidth>& /*other*/) const {
    return refuse_as_number<Other>();
  }
  template <class Bool>
  requires kIsBool<Bool> GPUEMIT_INLINE operator Bool() const {  // NOLINT(*-explicit-constructor)
    return refuse_as_number<Bool>();
  }

  T* scalars;
  Bounds bounds;
};

// An `int` stays one, as it is quicker to check.
template <class Index>
GPUEMIT_INLINE int64_t as_index(const Index& index) {
  return index;
}
GPUEMIT_INLINE int as_index(int index) { return index; }

class ArrayBase {
 public:
  GPUEMIT_INLINE ArrayBase(const Input& input, int position, Checker checker, int64_t item)
      : input_(input),
        position_(position),
        size_(checker.sizes[position]),
        checker_(checker),
        item_(item) {}

  GPUEMIT_INLINE int64_t size() const { return size_; }

 protected:
  GPUEMIT_INLINE Bounds bounds() const { return {checker_, input_.out_of_bounds, item_, -1}; }
  template <class Index>
  GPUEMIT_INLINE bool has(Index index) const {
    return Bounds{checker_, input_.out_of_bounds, item_, position_}.allow(index, size());
  }

  Input input_;

 private:
  int position_;
  int64_t size_;
  Checker checker_;
  int64_t item_;
};

template <class T, int kWidth>
class Array : public ArrayBase {
 public:
  using ArrayBase::ArrayBase;

  template <class Index>
  GPUEMIT_INLINE decltype(auto) operator[](const Index& given) const {
    const auto index = as_index(given);
    T* const wanted = static_cast<T*>(input_.data) + int64_t{index} * kWidth;
    T* const item = has(index) ? wanted : spare<T, kWidth>();
    if constexpr (kWidth == 1) {
      return element(*item);
    } else {
      return Row<T, kWidth>{item, bounds()};
    }
  }
};

class Bits : public ArrayBase {
 public:
  using ArrayBase::ArrayBase;

  GPUEMIT_INLINE bool operator[](int64_t index) const {
    if (!has(index)) return false;
    const uint64_t bit = index + input_.first_bit;
    return (static_cast<const uint8_t*>(input_.data)[bit / 8] >> bit % 8 & 1) != 0;
  }
};

class WritableBits : public ArrayBase {
 public:
  using ArrayBase::ArrayBase;

  // Other threads may be writing the rest of its byte.
  class Bit {
   public:
    GPUEMIT_INLINE Bit(const WritableBits& array, int64_t index)
        : array_(array), index_(index), is_allowed_(array.has(index)) {}

    GPUEMIT_INLINE operator bool() const {  // NOLINT(google-explicit-constructor)
      const uint64_t bit = index_ + array_.input_.first_bit;
      return is_allowed_ && (load(bytes() + bit / 8) >> bit % 8 & 1) != 0;
    }
    GPUEMIT_INLINE const Bit& operator=(bool value) const {
      if (is_allowed_) store_bit(bytes(), array_.input_.first_bit, index_, array_.size(), value);
      return *this;
    }
    GPUEMIT_INLINE const Bit& operator=(const Bit& other) const { return *this = bool{other}; }
    GPUEMIT_INLINE const Bit& operator|=(bool value) const { return value ? *this = true : *this; }
    GPUEMIT_INLINE const Bit& operator&=(bool value) const { return value ? *this : *this = false; }

   private:
    GPUEMIT_INLINE uint8_t* bytes() const { return static_cast<uint8_t*>(array_.input_.data); }

    const WritableBits& array_;
    int64_t index_;
    bool is_allowed_;
  };

  GPUEMIT_INLINE Bit operator[](int64_t index) const { return {*this, index}; }
};

template <class T, int kStride>
class Field : public ArrayBase {
 public:
  using ArrayBase::ArrayBase;

  GPUEMIT_INLINE typename Read<T>::Value operator[](int64_t index) const {
    T value{};
    if (!has(index)) return value;
    const uint8_t* at = static_cast<const uint8_t*>(input_.data) + index * kStride;
    if (kStride % sizeof(T) == 0 && reinterpret_cast<uint64_t>(input_.data) % sizeof(T) == 0) {
      return *reinterpret_cast<const T*>(at);
    }
    memcpy(&value, at, sizeof value);
    return value;
  }
};

template <class T, int kWidth>
struct Item {
  T scalars[kWidth];
};

// Describes the kPosition-th output. A kMaxPerItem of 0 is no bound.
template <int kPosition, class T, int kWidth, int64_t kMaxPerItem, bool kWithOffsets>
struct Shape {
  using Scalar = T;
  using Item = jit::Item<T, kWidth>;
  static constexpr int kIndex = kPosition;
  static constexpr int kScalars = kWidth;
  static constexpr int64_t kMax = kMaxPerItem;
  static constexpr bool kMayHaveOffsets = kWithOffsets;
  static constexpr bool kIsWordAligned = sizeof(T) >= 4;
  // For the kernels that hold outputs, which take no more than 1 MiB.
  static constexpr int kBytesPerItem = static_cast<int>(kMaxPerItem * sizeof(Item));

  GPUEMIT_INLINE static bool is_past_max(int64_t count) { return kMax != 0 && count > kMax; }
};

constexpr detail::FaultCode kPastMax =
    detail::code_of(detail::Argument::kOutput, detail::Cause::kPastMaxPerItem);

// Turns each form of emit() into one item for the device's emitter.
template <class Shape, class Emitter>
class Output {
  using T = typename Shape::Scalar;

 public:
  GPUEMIT_INLINE explicit Output(Emitter& emitter) : emitter_(emitter) {}

  template <class... Scalars>
  GPUEMIT_INLINE void emit(const Scalars&... scalars) const {
    require_width<sizeof...(Scalars)>();
    if constexpr (sizeof...(Scalars) == Shape::kScalars)
      emitter_.emit(typename Shape::Item{{converted<T>(scalars)...}});
  }
  template <int kWidth>
  GPUEMIT_INLINE void emit(const T (&scalars)[kWidth]) const {
    convert<kWidth>(scalars);
  }
  template <int kWidth>
  requires kIsHalf<T> GPUEMIT_INLINE void emit(const float (&scalars)[kWidth]) const {
    convert<kWidth>(scalars);
  }
  template <class From, int kWidth>
  GPUEMIT_INLINE void emit(const Row<From, kWidth>& row) const {
    convert<kWidth>(row.scalars);
  }

 private:
  template <int kWidth>
  GPUEMIT_INLINE static void require_width() {
    static_assert(kWidth == Shape::kScalars,
                  "emit() takes as many scalars as the output's width, or an array of its type");
  }

  template <int kWidth, class From>
  GPUEMIT_INLINE void convert(const From* scalars) const {
    require_width<kWidth>();
    typename Shape::Item item;
    for (int k = 0; k < kWidth; ++k) item.scalars[k] = converted<T>(scalars[k]);
    emitter_.emit(item);
  }

  Emitter& emitter_;
};

template <class Shape, class Emitter>
GPUEMIT_INLINE Output<Shape, Emitter> output(Emitter& emitter) {
  return Output<Shape, Emitter>(emitter);
}

template <class T>
GPUEMIT_INLINE int64_t as_count(const T& count) {
  using Number = decltype(+count);
  static_assert(static_cast<Number>(0.5) == 0, "a count is an integer");
  const auto wide = static_cast<int64_t>(+count);
  // No count is negative for being large.
  return static_cast<Number>(-1) > 0 && wide < 0 ? detail::kMaxItems + 1 : wide;
}

// The same body, for items whose near indices lie within their arrays.
template <class Body>
GPUEMIT_INLINE Body as_proved(Body body) {
  body.checker.is_proved = true;
  return body;
}

// One Part for each output, under its shape.
template <template <class> class Part, class... Shapes>
struct EachOutput : Part<Shapes>... {
  template <class Shape>
  GPUEMIT_INLINE Part<Shape>& of() {
    return *this;
  }
};

}  // namespace gpuemit::jit
