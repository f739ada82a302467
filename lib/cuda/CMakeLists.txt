target_sources(gpuemit PRIVATE absent.cpp)
