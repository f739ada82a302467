# Checks that a binding makes every C call.
cmake_minimum_required(VERSION 3.25)

function(read_all variable)
  file(GLOB_RECURSE files ${ARGN})
  list(FILTER files EXCLUDE REGEX "/gpuemit_c\\.f90$")
  set(all "")
  foreach(file ${files})
    file(READ ${file} text)
    string(APPEND all "${text}")
  endforeach()
  set(${variable} "${all}" PARENT_SCOPE)
endfunction()

file(READ ${ROOT}/include/gpuemit.h header)
string(REGEX REPLACE "@defgroup header_support.*" "" header "${header}")
string(REGEX MATCHALL "\n[a-z][a-z0-9_ *]*[ \n]gpuemit_[a-z0-9_]+\\(" calls "${header}")
list(TRANSFORM calls REPLACE ".*[ \n](gpuemit_[a-z0-9_]+)\\($" "\\1")
if(NOT calls)
  message(SEND_ERROR "Found no calls in gpuemit.h")
endif()

# These test the columns of tables, and no binding wraps them yet.
list(FILTER calls EXCLUDE REGEX "^gpuemit_condition_(compare_decimal|among_decimals|among_strings)$")

read_all(binding ${ROOT}/bindings/${LANGUAGE}/src/* ${ROOT}/bindings/${LANGUAGE}/*.i)
if(LANGUAGE STREQUAL "csharp")
  # The raw layer's handles make these calls.
  list(FILTER calls EXCLUDE REGEX "_destroy$")
elseif(LANGUAGE STREQUAL "fortran")
  # Fortran has no Arrow library, so the raw layer serves.
  list(FILTER calls EXCLUDE REGEX "^gpuemit_table_")
endif()
foreach(call ${calls})
  if(NOT binding MATCHES "(Native\\.|Native(JNI)?::|c_)${call}[^a-z0-9_]")
    message(SEND_ERROR "The ${LANGUAGE} binding never calls ${call}")
  endif()
endforeach()
