#include "arrow/field.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <string_view>

#include "core/types.hpp"

namespace gpuemit::arrow {
namespace {

struct Format {
  std::string_view text;
  Layout layout;
  Shape values{};
  gpuemit_type offsets = GPUEMIT_INT32;
};

constexpr Format fixed(std::string_view text, gpuemit_type type, int64_t width = 1) {
  return {text, Layout::kFixed, {type, width}};
}

// Those that end with a colon are followed by a time zone.
constexpr std::array kFormats{
    fixed("b", GPUEMIT_BIT),
    fixed("c", GPUEMIT_INT8),
    fixed("C", GPUEMIT_UINT8),
    fixed("s", GPUEMIT_INT16),
    fixed("S", GPUEMIT_UINT16),
    fixed("i", GPUEMIT_INT32),
    fixed("I", GPUEMIT_UINT32),
    fixed("l", GPUEMIT_INT64),
    fixed("L", GPUEMIT_UINT64),
    fixed("e", GPUEMIT_FLOAT16),
    fixed("f", GPUEMIT_FLOAT32),
    fixed("g", GPUEMIT_FLOAT64),
    fixed("tdD", GPUEMIT_INT32),
    fixed("tdm", GPUEMIT_INT64),
    fixed("tts", GPUEMIT_INT32),
    fixed("ttm", GPUEMIT_INT32),
    fixed("ttu", GPUEMIT_INT64),
    fixed("ttn", GPUEMIT_INT64),
    fixed("tss:", GPUEMIT_INT64),
    fixed("tsm:", GPUEMIT_INT64),
    fixed("tsu:", GPUEMIT_INT64),
    fixed("tsn:", GPUEMIT_INT64),
    fixed("tDs", GPUEMIT_INT64),
    fixed("tDm", GPUEMIT_INT64),
    fixed("tDu", GPUEMIT_INT64),
    fixed("tDn", GPUEMIT_INT64),
    fixed("tiM", GPUEMIT_INT32),
    fixed("tiD", GPUEMIT_UINT8, 8),
    fixed("tin", GPUEMIT_UINT8, 16),
    fixed("_pli128", GPUEMIT_UINT8, 16),  // Polars' own Int128 and UInt128.
    fixed("_plu128", GPUEMIT_UINT8, 16),
    Format{"n", Layout::kNull},
    Format{"z", Layout::kBinary},
    Format{"u", Layout::kBinary},
    Format{"Z", Layout::kBinary, {}, GPUEMIT_INT64},
    Format{"U", Layout::kBinary, {}, GPUEMIT_INT64},
    Format{"vz", Layout::kView, {GPUEMIT_UINT8, 16}},
    Format{"vu", Layout::kView, {GPUEMIT_UINT8, 16}},
    Format{"+l", Layout::kList},
    Format{"+m", Layout::kList},
    Format{"+L", Layout::kList, {}, GPUEMIT_INT64},
    Format{"+vl", Layout::kListView, {GPUEMIT_INT32}},
    Format{"+vL", Layout::kListView, {GPUEMIT_INT64}, GPUEMIT_INT64},
    Format{"+s", Layout::kStruct},
    Format{"+r", Layout::kRuns},
};

// Negative unless the text is a number and nothing else.
int32_t size_in(std::string_view text) {
  int32_t size = -1;
  const char* end = text.data() + text.size();
  return std::from_chars(text.data(), end, size).ptr == end ? size : -1;
}

// "d:precision,scale", and then the bits unless they are 128.
bool read_decimal(std::string_view format, Field& field) {
  const auto commas = std::ranges::count(format, ',');
  const int32_t bits = commas == 1 ? 128 : size_in(format.substr(format.rfind(',') + 1));
  field.values = bits == 32   ? Shape{GPUEMIT_INT32}
                 : bits == 64 ? Shape{GPUEMIT_INT64}
                              : Shape{GPUEMIT_UINT8, bits / 8};
  const std::string_view scale = format.substr(format.find(',') + 1);
  const auto read = std::from_chars(scale.data(), scale.data() + scale.size(), field.scale);
  return commas <= 2 && read.ec == std::errc{} &&
         (bits == 32 || bits == 64 || bits == 128 || bits == 256);
}

// "+us:" or "+ud:", and then each child's type id.
bool read_union(std::string_view format, Field& field) {
  field.layout = format[2] == 's' ? Layout::kSparseUnion : Layout::kDenseUnion;
  field.values = {GPUEMIT_INT8};
  for (format.remove_prefix(4); !format.empty();) {
    const size_t comma = format.find(',');
    const int32_t id = size_in(format.substr(0, comma));
    if (id < 0 || id > INT8_MAX || std::ranges::count(field.type_ids, id) > 0) return false;
    field.type_ids.push_back(static_cast<int8_t>(id));
    format.remove_prefix(comma == std::string_view::npos ? format.size() : comma + 1);
  }
  return true;
}

Kind kind_of(const Field& field) {
  const std::string& format = field.format;
  if (field.layout == Layout::kBinary || field.layout == Layout::kView) return Kind::kText;
  if (field.layout != Layout::kFixed) return Kind::kOther;
  if (format.starts_with("w:")) return Kind::kText;
  if (format.starts_with("d:") || format.starts_with("_pl")) return Kind::kDecimal;
  if (format.starts_with('t')) return field.values.width == 1 ? Kind::kTime : Kind::kOther;
  return Kind::kNumber;
}

// Returns whether tables can hold the type.
bool read_format(std::string_view format, Field& field) {
  if (format.starts_with("d:")) return read_decimal(format, field);
  if (format.starts_with("+us:") || format.starts_with("+ud:")) return read_union(format, field);
  if (format.starts_with("w:")) {
    const int32_t bytes = size_in(format.substr(2));
    (bytes > 0 && bytes <= core::kMaxItemBytes ? field.values.width : field.items_per_row) = bytes;
    return bytes >= 0;
  }
  if (format.starts_with("+w:")) {
    field.layout = Layout::kFixedList;
    field.items_per_row = size_in(format.substr(3));
    return field.items_per_row >= 0;
  }
  const auto* known = std::ranges::find_if(kFormats, [format](const Format& each) {
    return each.text.ends_with(':') ? format.starts_with(each.text) : format == each.text;
  });
  if (known == kFormats.end()) return false;
  field.layout = known->layout;
  field.values = known->values;
  field.offsets.type = known->offsets;
  return true;
}

template <class... Parts>
[[noreturn]] void refuse(const Field& field, const Parts&... cause) {
  field.fail(GPUEMIT_INVALID_ARGUMENT, "schema", cause...);
}

// A count of pairs, and then each key and value after its length.
std::string metadata_of(const char* metadata, const Field& field) {
  if (metadata == nullptr) return {};
  const char* end = metadata;
  const auto next_size = [&] {
    int32_t size = 0;
    std::memcpy(&size, end, sizeof size);
    if (size < 0) refuse(field, "has a negative size in its metadata");
    end += sizeof size;
    return int64_t{size};
  };
  for (int64_t texts = 2 * next_size(); texts > 0; --texts) {
    const int64_t size = next_size();
    end += size;
  }
  return {metadata, end};
}

int64_t children_of(const ArrowSchema& schema, const Field& field) {
  switch (field.layout) {
    case Layout::kStruct:
      return std::max<int64_t>(schema.n_children, 0);
    case Layout::kRuns:
      return 2;
    case Layout::kList:
    case Layout::kListView:
    case Layout::kFixedList:
      return 1;
    default:
      return std::ssize(field.type_ids);
  }
}

void require_children(const ArrowSchema& schema, const Field& field) {
  const int64_t wanted = children_of(schema, field);
  if (schema.n_children != wanted) {
    refuse(field, "has ", schema.n_children, " children, and its type needs ", wanted);
  }
  if (wanted > INT32_MAX) refuse(field, "has more than 2^31 - 1 children");
  for (int64_t i = 0; i < wanted; ++i) {
    if (schema.children == nullptr || schema.children[i] == nullptr) {
      refuse(field, "has a null pointer for child ", i);
    }
  }
}

Field read_field(const ArrowSchema& schema, std::string path, int level) {
  Field field;
  field.is_root = level == 0;
  field.path = std::move(path);
  if (schema.release == nullptr) refuse(field, "has been released");
  if (level > kMaxLevels) refuse(field, "is nested past the limit of ", kMaxLevels, " levels");
  if (schema.format == nullptr) refuse(field, "has no format");
  field.format = schema.format;
  if (field.is_root && field.format != "+s") {
    refuse(field, "has the format \"", field.format, R"(", and must be a struct, "+s")");
  }
  if (!read_format(field.format, field)) {
    refuse(field, "has the format \"", field.format, "\", a type that tables cannot hold");
  }
  field.kind = kind_of(field);
  if (schema.name != nullptr) field.name = schema.name;
  field.metadata = metadata_of(schema.metadata, field);
  field.flags = schema.flags;

  require_children(schema, field);
  for (int64_t i = 0; i < schema.n_children; ++i) {
    const ArrowSchema& child = *schema.children[i];
    const char* name = child.release != nullptr && child.name != nullptr ? child.name : "";
    field.children.push_back(
        read_field(child, field.is_root ? name : core::text(field.path, ".", name), level + 1));
  }
  if (field.layout == Layout::kRuns) {
    const Field& ends = field.children[0];
    if ((ends.format != "s" && ends.format != "i" && ends.format != "l") || ends.dictionary) {
      refuse(field, "has run ends that are not signed integers of 16, 32 or 64 bits");
    }
  }
  if (schema.dictionary != nullptr) {
    if (field.format.size() != 1 || field.layout != Layout::kFixed ||
        !core::is_integer(field.values.type)) {
      refuse(field, "has a dictionary, and its format \"", field.format, "\" is not an integer's");
    }
    field.dictionary = std::make_unique<Field>(
        read_field(*schema.dictionary, field.path + ".dictionary", level + 1));
  }
  return field;
}

}  // namespace

std::shared_ptr<const Field> import_schema(const ArrowSchema& schema) {
  return std::make_shared<const Field>(read_field(schema, {}, 0));
}

}  // namespace gpuemit::arrow
