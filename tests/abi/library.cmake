# Checks the shared library's exports, SONAME and dependencies.
cmake_minimum_required(VERSION 3.25)

file(READ ${HEADER} header)
string(REGEX MATCHALL "\n[a-z][a-z0-9_ *]*[ \n]gpuemit_[a-z0-9_]+\\(" declared "${header}")
list(TRANSFORM declared REPLACE ".*[ \n](gpuemit_[a-z0-9_]+)\\($" "\\1")

execute_process(COMMAND ${NM} --dynamic --defined-only --format=posix ${LIBRARY}
  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^\n]+" exported "${symbols}")
# The names of symbol versions are listed too, as absolute symbols.
list(FILTER exported EXCLUDE REGEX "^GPUEMIT_[0-9.]+ A ")
list(TRANSFORM exported REPLACE "[@ ].*" "")

set(missing ${declared})
list(REMOVE_ITEM missing ${exported})
set(extra ${exported})
list(REMOVE_ITEM extra ${declared})
if(missing OR extra OR NOT declared)
  message(SEND_ERROR "Declared and not exported: ${missing}\nExported and not declared: ${extra}")
endif()

execute_process(COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C ${READELF} --dynamic ${LIBRARY}
  OUTPUT_VARIABLE dynamic COMMAND_ERROR_IS_FATAL ANY)
if(NOT dynamic MATCHES "soname: \\[libgpuemit\\.so\\.1\\]")
  message(SEND_ERROR "The SONAME is not libgpuemit.so.1:\n${dynamic}")
endif()
if(dynamic MATCHES "Shared library: \\[(lib(cuda|nvrtc)[a-z0-9.]*)")
  message(SEND_ERROR "The library needs ${CMAKE_MATCH_1}, so it cannot load without CUDA.")
endif()
