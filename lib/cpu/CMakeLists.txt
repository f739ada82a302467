# Only Highway's headers are used, so the library does not need it at run time.
find_path(HWY_INCLUDE_DIR hwy/highway.h REQUIRED DOC "The headers of Highway 1.0.3 or later")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
target_sources(gpuemit PRIVATE ${sources})
compile_library_together(gpuemit cpu ${sources})
target_include_directories(gpuemit SYSTEM PRIVATE ${HWY_INCLUDE_DIR})
