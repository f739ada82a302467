add_executable(gpuemit_abi_header header.c)
target_link_libraries(gpuemit_abi_header PRIVATE gpuemit::gpuemit)
set_target_properties(gpuemit_abi_header PROPERTIES
  C_STANDARD 99 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
target_compile_options(gpuemit_abi_header PRIVATE -pedantic-errors -Wstrict-prototypes)
add_test(NAME Abi.HeaderIsC99 COMMAND gpuemit_abi_header ${PROJECT_VERSION})

add_test(NAME Abi.SignaturesAndValuesAreAsReleased
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/baseline.sh check)

# It passes by compiling.
add_library(gpuemit_device_layouts OBJECT device_layouts.cpp)
target_link_libraries(gpuemit_device_layouts PRIVATE gpuemit::gpuemit)

add_test(NAME Abi.LibraryExportsAndNeeds
  COMMAND ${CMAKE_COMMAND}
    -DLIBRARY=$<TARGET_FILE:gpuemit>
    -DHEADER=${PROJECT_SOURCE_DIR}/include/gpuemit.h
    -DNM=${CMAKE_NM}
    -DREADELF=${CMAKE_READELF}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/library.cmake)
