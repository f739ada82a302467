cmake_minimum_required(VERSION 3.25)
project(application LANGUAGES C)

if(GPUEMIT_URL)
  include(FetchContent)
  FetchContent_Declare(gpuemit GIT_REPOSITORY ${GPUEMIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(gpuemit)
else()
  find_package(gpuemit 1.0 REQUIRED)
endif()

add_executable(application application.c)
target_link_libraries(application PRIVATE gpuemit::gpuemit)
