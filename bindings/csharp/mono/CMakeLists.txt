# The raw layer as an assembly of its own, which the package carries for Mono.
file(CONFIGURE OUTPUT Version.cs
  CONTENT [[[assembly: System.Reflection.AssemblyVersion("@PROJECT_VERSION@")] ]] @ONLY)
set(mcs ${MCS_EXECUTABLE} $<$<BOOL:${GPUEMIT_WERROR}>:-warnaserror>)
add_custom_command(OUTPUT GpuEmit.dll
  COMMAND ${mcs} -target:library -optimize -out:GpuEmit.dll -recurse:../raw/*.cs Version.cs
  DEPENDS gpuemit_csharp_glue gpuemit_csharp_raw ${CMAKE_CURRENT_BINARY_DIR}/Version.cs
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(gpuemit_mono ALL DEPENDS GpuEmit.dll)

if(NOT GPUEMIT_TESTS)
  return()
endif()
find_program(MONO_EXECUTABLE mono)
return_without("the test of the raw C# layer" "Mono" MONO_EXECUTABLE)

set(example ${examples}/csharp/RawLayer.cs)
add_custom_command(OUTPUT mono.exe
  COMMAND ${MCS_EXECUTABLE} -warnaserror -out:mono.exe -reference:GpuEmit.dll ${example}
  DEPENDS GpuEmit.dll ${example}
  VERBATIM)
add_custom_target(gpuemit_mono_tests ALL DEPENDS mono.exe)
add_dependencies(gpuemit_mono_tests gpuemit_mono)
add_device_test(csharp mono bash -c [[LD_LIBRARY_PATH=../native "$0" "$1" | grep -Fx "300 4000"]]
  ${MONO_EXECUTABLE} mono.exe)
