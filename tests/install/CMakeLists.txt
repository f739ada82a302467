foreach(way prefix archives fetch_content)
  add_test(NAME install.${way}
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/test.sh ${way} ${PROJECT_BINARY_DIR})
endforeach()
# The longest test starts first.
set_tests_properties(install.fetch_content PROPERTIES COST 100)
set_tests_properties(install.prefix install.archives PROPERTIES RESOURCE_LOCK install_manifest)
