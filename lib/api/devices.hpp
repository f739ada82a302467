// Picks the back end that a device's name asks for.
#pragma once

#include <memory>

#include "core/backend.hpp"

namespace gpuemit::api {

std::unique_ptr<core::Backend> open_device(const char* device);

}  // namespace gpuemit::api
