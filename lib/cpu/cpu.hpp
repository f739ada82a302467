// The way into the CPU back end.
#pragma once

#include <memory>

#include "core/backend.hpp"

namespace gpuemit::cpu {

// Whether an address lies in a GPU's own memory, which the CPU must refuse and not touch.
using DeviceMemoryTest = bool (*)(const void* address);

std::unique_ptr<core::Backend> open(DeviceMemoryTest is_device_memory);

}  // namespace gpuemit::cpu
