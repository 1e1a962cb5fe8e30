add_executable(terraform-provider-sampler program/main.cc sampler.cc)
target_link_libraries(terraform-provider-sampler PRIVATE loam::sdk)

loam_test(sdk USES sdk schema wire test_support)
target_include_directories(sdk_test PRIVATE ${CMAKE_SOURCE_DIR})
target_compile_definitions(sdk_test PRIVATE
  SDK_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures" SDK_PROGRAMS="${CMAKE_BINARY_DIR}")
add_dependencies(sdk_test loam tasks-api terraform-provider-files terraform-provider-tasks
                 terraform-provider-sampler)

add_test(NAME sdk_guide COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/follow-guide ${CMAKE_BINARY_DIR})
set_tests_properties(sdk_guide PROPERTIES RESOURCE_LOCK installing
                     ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS}")

add_test(NAME demo COMMAND ${CMAKE_SOURCE_DIR}/examples/demo/run ${CMAKE_BINARY_DIR})
set_tests_properties(demo PROPERTIES
  ENVIRONMENT "NO_COLOR=1;XDG_CACHE_HOME=${CMAKE_BINARY_DIR}/demo/cache"
  PASS_REGULAR_EXPRESSION "3 added.*all clay.\" -> .*1 changed.*\nLoam is part clay")
