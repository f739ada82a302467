find_package(Java 17 QUIET COMPONENTS Development)
if(Java_FOUND)
  file(REAL_PATH ${Java_JAVAC_EXECUTABLE} javac)
  cmake_path(GET javac PARENT_PATH jdk_tools)
  set(JAVA_HOME ${jdk_tools}/..)
  find_package(JNI QUIET OPTIONAL_COMPONENTS JVM)
endif()
return_without("the Java binding" "SWIG or JDK 17" SWIG_EXECUTABLE Java_FOUND JNI_FOUND)

add_glue(java -doxygen -package gpuemit)
target_link_libraries(gpuemit_java_glue PRIVATE JNI::JNI)
# For machines where the jar may not unpack its own copy.
include(GNUInstallDirs)
install(TARGETS gpuemit_java_glue LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} OPTIONAL)

set(jar ${CMAKE_CURRENT_BINARY_DIR}/gpuemit-${PROJECT_VERSION}.jar)
# Later JDKs warn that Java 8 is old.
set(javac_options -encoding UTF-8 -Xlint:all,-options $<$<BOOL:${GPUEMIT_WERROR}>:-Werror>)
string(REPLACE x86_64 amd64 platform ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
configure_file(pom.xml.in gpuemit-${PROJECT_VERSION}.pom @ONLY)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.java)
add_custom_command(OUTPUT ${jar}
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/make_jars.sh
    ${jdk_tools} ${PROJECT_VERSION} ${platform} ${javac_options}
  DEPENDS ${sources} native/index make_jars.sh pom.xml.in ../NOTICE
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(gpuemit_java ALL DEPENDS ${jar})

if(NOT GPUEMIT_TESTS)
  return()
endif()
add_package_test(java ${jdk_tools} ${jar})

include(UseJava)
set(junit_jars
  apiguardian-api junit-jupiter-api junit-jupiter-engine junit-platform-commons
  junit-platform-console junit-platform-engine junit-platform-launcher junit-platform-reporting
  opentest4j picocli)
set(class_path ${jar})
foreach(name ${junit_jars})
  find_jar(JAR_${name} ${name})
  return_without("the Java tests" "JUnit 5" JAR_${name})
  string(APPEND class_path :${JAR_${name}})
endforeach()

file(GLOB tests CONFIGURE_DEPENDS tests/*.java)
add_custom_command(OUTPUT tests.stamp
  COMMAND ${CMAKE_COMMAND} -E rm -rf tests
  COMMAND ${javac} ${javac_options} --release 8 -Xlint:-path -cp ${class_path} -d tests ${tests}
  COMMAND ${CMAKE_COMMAND} -E touch tests.stamp
  DEPENDS ${jar} ${tests}
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(gpuemit_java_tests ALL DEPENDS tests.stamp)
add_library(gpuemit_java_own_code MODULE tests/own_code.c)
target_link_libraries(gpuemit_java_own_code PRIVATE gpuemit::gpuemit JNI::JNI)
# With no search path, it can only find the library that the jar has loaded.
set_target_properties(gpuemit_java_own_code PROPERTIES OUTPUT_NAME own_code SKIP_BUILD_RPATH ON)
add_dependencies(gpuemit_java_tests gpuemit_java gpuemit_java_own_code)
add_device_test(java tests
  ${jdk_tools}/java -Xcheck:jni -XX:+UseSerialGC -Djava.library.path=. -cp tests:${class_path}
  org.junit.platform.console.ConsoleLauncher
  --scan-class-path=tests --fail-if-no-tests --disable-banner --disable-ansi-colors)
