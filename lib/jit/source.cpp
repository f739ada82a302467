#include "jit/source.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "core/error.hpp"
#include "jit/prelude/arguments.hpp"

namespace gpuemit::jit {
namespace {

using core::BoundAs;
using core::Declaration;
using core::KernelText;
using core::text;

const char* literal(bool value) { return value ? "true" : "false"; }

const char* c_type_of(gpuemit_type type) {
  static constexpr std::array kNames{"int8_t",
                                     "uint8_t",
                                     "int16_t",
                                     "uint16_t",
                                     "int32_t",
                                     "uint32_t",
                                     "int64_t",
                                     "uint64_t",
                                     "float",
                                     "double",
                                     "gpuemit::jit::Float16",
                                     "gpuemit::jit::BFloat16"};
  return kNames.at(type - GPUEMIT_INT8);
}

std::string type_of_input(const Declaration& input) {
  if (input.type == GPUEMIT_BIT)
    return input.bound_as == BoundAs::kArray ? "gpuemit::jit::Bits" : "gpuemit::jit::WritableBits";
  if (input.bound_as == BoundAs::kScalar)
    return text("gpuemit::jit::Read<", c_type_of(input.type), ">::Value");
  if (input.field_stride != 0)
    return text("gpuemit::jit::Field<", c_type_of(input.type), ", ", input.field_stride, ">");
  return text("gpuemit::jit::Array<", input.bound_as == BoundAs::kArray ? "const " : "",
              c_type_of(input.type), ", ", input.width, ">");
}

// The lists that the declarations turn into. Each entry but a type begins with a comma.
struct Lists {
  explicit Lists(const KernelText& kernel) {
    for (const Declaration& declaration : kernel.declarations) {
      if (declaration.bound_as == BoundAs::kOutput) {
        add_output(declaration);
      } else {
        add_input(declaration);
      }
    }
  }

  void add_input(const Declaration& input) {
    const auto add = [&](const std::string& type, const Declaration& as, std::string& to_parameters,
                         std::string& to_arguments) {
      types += text("using ", type, " = ", type_of_input(as), ";\n");
      to_parameters += text(", const ", type, " ", input.name);
      to_arguments +=
          input.bound_as == BoundAs::kScalar
              ? text(", gpuemit::jit::scalar<", c_type_of(input.type), ">(inputs[", inputs, "])")
              : text(", ", type, "(inputs[", inputs, "], ", inputs, ", checker, place)");
    };
    add(text("gpuemit_input_", inputs), input, parameters, arguments);
    Declaration read_only = input;
    if (input.bound_as == BoundAs::kWritableArray) read_only.bound_as = BoundAs::kArray;
    add(text("gpuemit_counted_", inputs), read_only, count_parameters, count_arguments);
    ++inputs;
  }

  void add_output(const Declaration& output) {
    const std::string type = text("gpuemit_output_", outputs);
    types += text("using ", type, " = gpuemit::jit::Shape<", outputs, ", ", c_type_of(output.type),
                  ", ", output.width, ", ", output.most_per_item, ", ",
                  literal(output.may_have_offsets), ">;\n");
    parameters += text(", const auto ", output.name);
    arguments += text(", gpuemit::jit::output<", type, ">(emitter_", outputs, ")");
    emitters += text(", auto& emitter_", outputs);
    shapes += text(", ", type);
    ++outputs;
  }

  std::string types;
  std::string parameters;
  std::string arguments;
  std::string count_parameters;
  std::string count_arguments;
  std::string emitters;
  std::string shapes;
  int inputs = 0;
  int outputs = 0;
};

// C's `restrict` is a free name in C++, so it is a keyword only where a text uses it as one.
bool has_restrict(std::string_view source) {
  constexpr std::string_view kWord = "restrict ";
  for (size_t at = source.find(kWord, 1); at != std::string_view::npos;
       at = source.find(kWord, at + 1)) {
    const size_t before = source.find_last_not_of(' ', at - 1);
    const size_t after = source.find_first_not_of(' ', at + kWord.size());
    if (before != std::string_view::npos && source[before] == '*' &&
        after != std::string_view::npos &&
        (std::isalpha(static_cast<unsigned char>(source[after])) != 0 || source[after] == '_')) {
      return true;
    }
  }
  return false;
}

// The user's text comes last, where its macros and its mistakes can disturb nothing else.
Source assemble(const KernelText& kernel, const Lists& lists, const char* prelude,
                const std::string& more_includes, const std::string& entry_arguments) {
  const bool expands = !kernel.count.empty();
  const std::string signature =
      text("GPUEMIT_INLINE void gpuemit_body(const gpuemit_index i",
           expands ? ", const gpuemit_index k" : "", lists.parameters, ")");
  const std::string count_signature =
      text("GPUEMIT_INLINE gpuemit_index gpuemit_count(const gpuemit_index i",
           lists.count_parameters, ")");
  // `place` is where the CPU goes on from after a stray index.
  // clang-format off
  const std::string calls = expands ? text(
      "  GPUEMIT_INLINE int64_t count_with(int64_t i, gpuemit::jit::Checker checker) const {\n"
      "    const int64_t place = i;\n"
      "    return gpuemit_language::user::gpuemit_count(i", lists.count_arguments, ");\n"
      "  }\n"
      "  GPUEMIT_INLINE void run(int64_t i, int64_t k, int64_t place", lists.emitters, ") const {\n"
      "    gpuemit_language::user::gpuemit_body(i, k", lists.arguments, ");\n"
      "  }\n") : text(
      "  GPUEMIT_INLINE void operator()(int64_t i", lists.emitters, ") const {\n"
      "    const int64_t place = i;\n"
      "    gpuemit_language::user::gpuemit_body(i", lists.arguments, ");\n"
      "  }\n");
  const std::string count = !expands ? "" : text(
      count_signature, " {\n"
      "  return gpuemit::jit::as_count(\n"
      "#include \"count\"\n"
      "  );\n"
      "}\n");
  const std::string main = text(
      "namespace gpuemit::jit { constexpr bool kChecksBounds = ", literal(kernel.checks_bounds),
      ", kEmits = ", literal(lists.outputs > 0), "; }\n"
      "#include \"jit/prelude/", prelude, "\"\n", more_includes,
      "using gpuemit_index = int64_t;\n",
      lists.types,
      "namespace gpuemit_language::user { namespace { ", signature, "; ", expands ? count_signature + ";" : "", " }}\n"
      "struct gpuemit_caller {\n"
      "  static constexpr int kInputs = ", lists.inputs, ";\n"
      "  static constexpr bool kExpands = ", literal(expands), ";\n",
      calls,
      "  const gpuemit::jit::Input* inputs;\n"
      "  gpuemit::jit::Checker checker;\n"
      "};\n"
      "GPUEMIT_ENTRY(gpuemit_caller", entry_arguments, ")\n"
      // With no linkage, a variable that nothing writes becomes a constant. See variables.hpp.
      "namespace gpuemit_language::user { namespace {\n",
      has_restrict(kernel.definitions) || has_restrict(kernel.body) ? "#define restrict __restrict__\n" : "",
      "#include \"definitions\"\n",
      count,
      signature, " {\n"
      "#include \"body\"\n"
      "}}}\n");
  // clang-format on
  // A backslash may take the first line end, and a file must have one.
  return {main, kernel.definitions + "\n\n", kernel.body + "\n\n", kernel.count + "\n\n",
          static_cast<size_t>(lists.inputs)};
}

// Which of the headers' kernels runs a body on a GPU.
enum class Runner : uint8_t { kPlain, kTiles, kHolding, kCounting };

// Whether every bound is 1. If not, the body likely emits in a loop, whose reads come one after
// another, and that suits the plan for a generator with no prefetching.
bool is_single(const KernelText& kernel) {
  return std::ranges::all_of(kernel.declarations,
                             [](const Declaration& each) { return each.most_per_item <= 1; });
}

Runner runner_of(const KernelText& kernel) {
  if (!kernel.holds_outputs()) return Runner::kCounting;
  if (kernel.output_bytes() == 0) return Runner::kPlain;
  return kernel.count.empty() && kernel.output_bytes() <= detail::kMaxRegisterBytes
             ? Runner::kTiles
             : Runner::kHolding;
}

}  // namespace

std::vector<File> Source::headers() const {
  std::vector<File> all(kEmbeddedFiles.begin(), kEmbeddedFiles.end());
  all.push_back({"definitions", definitions.c_str()});
  all.push_back({"body", body.c_str()});
  all.push_back({"count", count.c_str()});
  return all;
}

Source source_for_cpu(const KernelText& kernel) {
  const Lists lists(kernel);
  return assemble(kernel, lists, "cpu.hpp", "", lists.shapes);
}

Source source_for_gpu(const KernelText& kernel) {
  const Lists lists(kernel);
  const char* expands = literal(!kernel.count.empty());
  // Each takes the compiler some time to read, so only the one that is needed is included.
  const auto with = [&](const char* header, const std::string& runner) {
    Source source =
        assemble(kernel, lists, "gpu.cuh", text("#include \"", header, "\"\n"), ", " + runner);
    source.sample = assemble(kernel, lists, "gpu.cuh", "",
                             text(", gpuemit::jit::SampleKernel<",
                                  lists.shapes.substr(lists.outputs == 0 ? 0 : 2), ">"))
                        .main;
    return source;
  };
  switch (runner_of(kernel)) {
    case Runner::kTiles:
      return with(
          "gpuemit/detail/generator.cuh",
          text("gpuemit::detail::TileKernel<", literal(is_single(kernel)), lists.shapes, ">"));
    case Runner::kHolding:
      return with("gpuemit/detail/claims/holding_kernel.cuh",
                  text("gpuemit::detail::HoldingKernel<", expands, lists.shapes, ">"));
    case Runner::kCounting:
      return with("gpuemit/detail/claims/counting_kernel.cuh",
                  text("gpuemit::detail::CountingKernel<", expands, lists.shapes, ">"));
    default:
      return with("jit/prelude/plain_kernel.cuh", "gpuemit::jit::PlainKernel");
  }
}

std::string without_wrapping(std::string_view log) {
  static constexpr std::array kTraces{"instantiation of", "required from", "detected during",
                                      "In file included from"};
  static constexpr std::array kUsersFiles{"body", "definitions", "count"};
  // The commonest mistake needs only its place.
  constexpr std::string_view kWrongWidth =
      "emit() takes as many scalars as the output's width, or an array of its type";
  const bool has_wrong_width =
      log.find(kWrongWidth.substr(0, kWrongWidth.find('\''))) != std::string_view::npos;
  std::string kept;
  while (!log.empty()) {
    const std::string_view line = log.substr(0, log.find('\n'));
    log.remove_prefix(std::min(line.size() + 1, log.size()));
    const auto is_in_line = [&](const char* words) {
      return line.find(words) != std::string_view::npos;
    };
    const bool is_users = std::ranges::any_of(kUsersFiles, [&](const char* file) {
      return line.starts_with(file) || line.ends_with(text(" of ", file));
    });
    const bool is_trace = std::ranges::any_of(kTraces, is_in_line);
    if (has_wrong_width && is_users && is_trace && !is_in_line("In instantiation")) {
      const size_t at = line.rfind(" at line ");
      return text(
          at != std::string_view::npos ? line.substr(at + 4) : line.substr(0, line.find(": ")),
          ": ", kWrongWidth);
    }
    if (is_users || !is_trace) kept += text(line, "\n");
  }
  return kept;
}

Blocks blocks_for_gpu(const KernelText& kernel) {
  using detail::Schedule;
  const auto outputs = static_cast<int>(
      std::ranges::count(kernel.declarations, BoundAs::kOutput, &Declaration::bound_as));
  const bool single = is_single(kernel);
  const int bytes = detail::greater(
      static_cast<int>(std::min(kernel.output_bytes(), detail::kMaxBytesPerItem)), 1);
  const Schedule claims = kernel.count.empty() ? Schedule::kItemClaims : Schedule::kResultClaims;
  switch (runner_of(kernel)) {
    case Runner::kTiles: {
      const detail::GeneratorPlan plan = detail::plan_for(bytes, single, single);
      return {Schedule::kTiles, plan.threads(), plan.needs()};
    }
    case Runner::kHolding:
      return {claims, detail::kClaimThreads, detail::HoldingPlan(bytes, single, outputs).needs};
    case Runner::kCounting:
      return {claims, detail::kClaimThreads, detail::CountingPlan(outputs).needs};
    default:
      return {kernel.count.empty() ? Schedule::kTiles : Schedule::kResultSlices,
              kPlainThreads,
              {0, kPlainThreads}};
  }
}

}  // namespace gpuemit::jit
