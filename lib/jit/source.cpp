#include "jit/source.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "core/error.hpp"
#include "jit/guesses.hpp"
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
        add_input(declaration, kernel.checks_bounds && is_indexed_by_item(kernel, declaration));
      }
    }
  }

  void add_input(const Declaration& input, bool is_proved) {
    const std::string type = text("gpuemit_input_", inputs);
    types += text("using ", type, " = ", type_of_input(input), ";\n");
    parameters += text(", const ", type, " ", input.name);
    arguments +=
        input.bound_as == BoundAs::kScalar
            ? text(", gpuemit::jit::scalar<", c_type_of(input.type), ">(inputs[", inputs, "])")
            : text(", ", type, "(inputs[", inputs, "], ", inputs, ", checker, {i, ",
                   is_proved ? "proved" : "0", "})");
    if (is_proved)
      shortest += text("    size = gpuemit::detail::lesser(size, checker.sizes[", inputs, "]);\n");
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
    emitter_names += text(", emitter_", outputs);
    shapes += text(", ", type);
    ++outputs;
  }

  std::string types;
  std::string parameters;
  std::string arguments;
  std::string emitters;
  std::string emitter_names;
  std::string shapes;
  std::string shortest;  // Statements, for the arrays whose indices near `i` are proved.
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
                const std::string& entry_arguments) {
  const std::string signature =
      text("GPUEMIT_INLINE void gpuemit_body(const gpuemit_index i", lists.parameters, ")");
  // clang-format off
  const std::string main = text(
      "namespace gpuemit::jit { constexpr bool kChecksBounds = ", literal(kernel.checks_bounds), "; }\n"
      "#include \"jit/prelude/", prelude, "\"\n"
      "using gpuemit_index = int64_t;\n",
      lists.types,
      "namespace gpuemit_language::user { namespace { ", signature, "; }}\n"
      "struct gpuemit_caller {\n"
      "  static constexpr int kInputs = ", lists.inputs, ";\n"
      // Proving needs a second copy of the body, and saves a long one little.
      "  static constexpr bool kProves = ", literal(!lists.shortest.empty() && !is_long(kernel)), ";\n"
      "  GPUEMIT_INLINE int64_t shortest() const {\n"
      "    int64_t size = gpuemit::detail::kMaxItems;\n",
      lists.shortest,
      "    return size;\n"
      "  }\n"
      "  GPUEMIT_INLINE void run(int64_t i, uint64_t proved", lists.emitters, ") const {\n"
      "    gpuemit_language::user::gpuemit_body(i", lists.arguments, ");\n"
      "  }\n"
      "  GPUEMIT_INLINE void operator()(int64_t i", lists.emitters, ") const {\n"
      "    run(i, 0", lists.emitter_names, ");\n"
      "  }\n"
      "  const gpuemit::jit::Input* inputs;\n"
      "  gpuemit::jit::Checker checker;\n"
      "};\n"
      "GPUEMIT_ENTRY(gpuemit_caller", entry_arguments, ")\n"
      // With no linkage, a variable that nothing writes becomes a constant. See variables.hpp.
      "namespace gpuemit_language::user { namespace {\n",
      has_restrict(kernel.definitions) || has_restrict(kernel.body) ? "#define restrict __restrict__\n" : "",
      "#include \"definitions\"\n",
      signature, " {\n"
      "#include \"body\"\n"
      "}}}\n");
  // clang-format on
  // A backslash may take the first line end, and a file must have one.
  return {main, kernel.definitions + "\n\n", kernel.body + "\n\n",
          static_cast<size_t>(lists.inputs)};
}

}  // namespace

std::vector<File> Source::headers() const {
  std::vector<File> all(kEmbeddedFiles.begin(), kEmbeddedFiles.end());
  all.push_back({"definitions", definitions.c_str()});
  all.push_back({"body", body.c_str()});
  return all;
}

Source source_for_cpu(const KernelText& kernel) {
  const Lists lists(kernel);
  return assemble(kernel, lists, "cpu.hpp", lists.shapes);
}

Source source_for_gpu(const KernelText& kernel) {
  const Lists lists(kernel);
  std::string runner = text("KernelWithoutOutputs<", literal(is_long(kernel)), ">");
  if (!kernel.holds_outputs()) {
    runner = text("CountingKernel<", lists.shapes.substr(1), ">");
  } else if (lists.outputs > 0) {
    runner = text("HoldingKernel<", literal(inputs_to_prefetch(kernel) != 0), ", ",
                  literal(is_long(kernel)), lists.shapes, ">");
  }
  return assemble(kernel, lists, "gpu.cuh", ", gpuemit::jit::" + runner);
}

std::string without_wrapping(std::string_view log) {
  static constexpr std::array kTraces{"instantiation of", "required from", "detected during",
                                      "In file included from"};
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
    const bool is_users = line.starts_with("body") || line.starts_with("definitions") ||
                          line.ends_with(" of body") || line.ends_with(" of definitions");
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
  constexpr Blocks kPlain{kPlainThreads, kPlainThreads};
  if (!kernel.holds_outputs()) return kPlain;
  const auto bytes = static_cast<int>(kernel.output_bytes());
  if (bytes <= 0) return kPlain;
  const bool single = std::ranges::all_of(
      kernel.declarations, [](const Declaration& each) { return each.most_per_item <= 1; });
  const uint32_t prefetched = inputs_to_prefetch(kernel);
  const detail::GeneratorPlan plan = detail::plan_for(bytes, single, prefetched != 0);
  return {plan.threads(), plan.tile_items(), plan.shared_bytes(), plan.scratch_bytes(), prefetched};
}

}  // namespace gpuemit::jit
