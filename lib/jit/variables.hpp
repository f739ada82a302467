// Refuses a kernel that changes a static or global variable, which items and runs would share in
// ways that differ by device. Only the compiled code tells it from a table that merely lacks const.
#pragma once

#include <string_view>

namespace gpuemit::jit {

void refuse_variables_in_elf(std::string_view shared_object);
void refuse_variables_in_ptx(std::string_view ptx);

}  // namespace gpuemit::jit
