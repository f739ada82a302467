find_program(MCS_EXECUTABLE mcs)
find_program(MONO_EXECUTABLE mono)
return_without("the test of the raw C# layer" "Mono" MCS_EXECUTABLE MONO_EXECUTABLE)

set(example ${examples}/csharp/RawLayer.cs)
add_custom_command(OUTPUT RawLayer.exe
  COMMAND ${MCS_EXECUTABLE} -warnaserror -out:RawLayer.exe -recurse:../raw/*.cs ${example}
  DEPENDS gpuemit_csharp_glue gpuemit_csharp_raw ${example}
  VERBATIM)
add_custom_target(gpuemit_mono_tests ALL DEPENDS RawLayer.exe)
add_device_test(csharp mono bash -c [[LD_LIBRARY_PATH=../native "$0" RawLayer.exe | grep -Fx "300 4000"]]
  ${MONO_EXECUTABLE})
