// Run-time kernels.
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "module.hpp"
#include "results.hpp"

namespace gpuemit::python {
namespace {

constexpr size_t kMaxCachedKernels = 64;

// A name, the array, and whether the body writes it.
using ArrayArgument = std::tuple<std::string, nb::object, bool>;
// A name, a type and the value.
using ScalarArgument = std::tuple<std::string, int32_t, nb::bytes>;
// A name, a type, a width, the most for each item, and whether it has offsets.
using OutputArgument = std::tuple<std::string, int32_t, int64_t, int64_t, bool>;

// A name stays bound, so `key` must differ wherever the names do.
CachedKernel& find_kernel(Session& session, const std::string& key, const char* definitions,
                          const char* body) {
  if (const auto found = session.kernels.find(key); found != session.kernels.end()) {
    return found->second;
  }
  if (session.kernels.size() == kMaxCachedKernels) session.kernels.clear();
  auto handle = make<gpuemit_kernel>(gpuemit_kernel_create, session.context(), definitions, body);
  return session.kernels[key] = {std::move(handle), {}};
}

// Returns whether the body writes any of them.
bool bind_arrays(Call& call, gpuemit_kernel kernel, const std::vector<ArrayArgument>& arrays) {
  bool writes = false;
  for (const auto& [name, object, is_written] : arrays) {
    const Array array = call.read_data(object, name.c_str());
    if (array.type == kOtherType) {
      refuse(PyExc_TypeError, name, "must hold booleans, integers or real numbers");
    }
    gpuemit_buffer buffer = call.rows(array, std::min<size_t>(array.shape.size(), 1),
                                      is_written ? Access::kUpdate : Access::kRead);
    check(gpuemit_kernel_bind_array(kernel, name.c_str(), buffer,
                                    is_written ? 0 : GPUEMIT_READ_ONLY));
    writes = writes || is_written;
  }
  return writes;
}

// The results are the outputs, and then the offsets of those that have them.
class KernelOutputs {
 public:
  KernelOutputs(Call& call, const Array& like, const std::vector<OutputArgument>& outputs,
                int64_t items)
      : outputs_(outputs), items_(items), results_(call) {
    for (const auto& [name, type, width, most, has_offsets] : outputs) {
      results_.add(like, width == 1 ? Shape{} : Shape{width}, type);
    }
    for (const auto& [name, type, width, most, has_offsets] : outputs) {
      if (!has_offsets) continue;
      results_.add(like, {}, kIndexType);
      results_.allocate(results_.size() - 1, {items + 1});
    }
  }

  nb::list run(CachedKernel& cached, bool runs_once, bool has_count, int32_t flags) {
    cached.forecasts.resize(outputs_.size());
    for (size_t i = 0; i < outputs_.size(); ++i) {
      const int64_t most = std::get<3>(outputs_[i]);
      const int64_t bound =
          has_count || most == 0 || items_ > INT64_MAX / most ? INT64_MAX : items_ * most;
      if (runs_once) {
        results_.allocate(i, {bound});
      } else {
        results_.allocate_likely(
            i, std::min(cached.forecasts[i].rows(items_, results_.row_bytes(i)), bound));
      }
    }
    gpuemit_status status = bind_and_run(cached.handle.get(), results_.buffers(), flags);
    if (status == GPUEMIT_OVERFLOW) {
      for (size_t i = 0; i < outputs_.size(); ++i)
        results_.allocate(i, {needed(results_.buffers()[i])});
      status = bind_and_run(cached.handle.get(), results_.buffers(), flags);
    }
    check(status);
    for (size_t i = 0; i < outputs_.size(); ++i) {
      const int64_t rows = needed(results_.buffers()[i]);
      cached.forecasts[i].note(items_, results_.row_bytes(i), rows);
      results_.cut(i, rows);
    }
    return results_.finish();
  }

  // For a body that must run once, and whose outputs have no bound for the whole run. Only the
  // library's own buffers can grow meanwhile, so the results are copied from those.
  nb::list run_growing(gpuemit_context context, gpuemit_kernel kernel, int32_t flags) {
    std::vector<Owned<gpuemit_buffer>> owned;
    std::vector<gpuemit_buffer> grown;
    for (size_t i = 0; i < results_.size(); ++i) {
      if (i < outputs_.size()) results_.allocate(i, {0});
      gpuemit_type type{};
      int64_t width = 0;
      int64_t capacity = 0;
      check(gpuemit_buffer_describe(results_.buffers()[i], &type, &width, &capacity));
      owned.push_back(make<gpuemit_buffer>(gpuemit_buffer_create, context, type, width, capacity));
      grown.push_back(owned.back().get());
    }
    check(bind_and_run(kernel, grown.data(), flags | GPUEMIT_GROW));
    for (size_t i = 0; i < grown.size(); ++i) {
      if (i < outputs_.size()) results_.allocate(i, {needed(grown[i])});
      check(without_gil([&] { return gpuemit_copy(grown[i], results_.buffers()[i]); }));
    }
    return results_.finish();
  }

 private:
  gpuemit_status bind_and_run(gpuemit_kernel kernel, const gpuemit_buffer* output, int32_t flags) {
    const gpuemit_buffer* offsets = output + outputs_.size();
    for (const auto& [name, type, width, most, has_offsets] : outputs_) {
      check(gpuemit_kernel_bind_output(kernel, name.c_str(), *output++, most, 0));
      check(
          gpuemit_kernel_bind_offsets(kernel, name.c_str(), 0, has_offsets ? *offsets++ : nullptr));
    }
    int64_t count = 0;
    return without_gil([&] { return gpuemit_kernel_run(kernel, items_, flags, &count); });
  }

  static int64_t needed(gpuemit_buffer output) {
    int64_t rows = 0;
    check(without_gil([&] { return gpuemit_buffer_required(output, &rows); }));
    return rows;
  }

  const std::vector<OutputArgument>& outputs_;
  int64_t items_;
  Results results_;
};

// The results take after `like`.
nb::list run_kernel(const std::string& key, const char* definitions, const char* body,
                    const std::string& count, nb::handle like, int64_t items,
                    const std::vector<ArrayArgument>& arrays,
                    const std::vector<ScalarArgument>& scalars,
                    const std::vector<OutputArgument>& outputs, bool is_ordered) {
  Call call("Kernel");
  const Array first = call.read(like, "items");
  CachedKernel& cached = find_kernel(call.session(), key, definitions, body);
  check(gpuemit_kernel_set_count(cached.handle.get(), count.c_str()));
  const bool writes = bind_arrays(call, cached.handle.get(), arrays);
  for (const auto& [name, type, value] : scalars) {
    check(gpuemit_kernel_bind_scalar(cached.handle.get(), name.c_str(),
                                     static_cast<gpuemit_type>(type), value.data(),
                                     static_cast<int64_t>(value.size())));
  }
  KernelOutputs results(call, first, outputs, items);
  const int32_t flags = is_ordered ? 0 : GPUEMIT_UNORDERED;
  if (writes && !count.empty())
    return results.run_growing(call.session().context(), cached.handle.get(), flags);
  return results.run(cached, writes, !count.empty(), flags);
}

}  // namespace

void define_kernels(nb::module_& module) { module.def("run_kernel", run_kernel); }

}  // namespace gpuemit::python
