loam_test(e2e USES test_support test_real_server)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  set(platform linux_arm64)
else()
  set(platform linux_amd64)
endif()
set(mirror ${CMAKE_CURRENT_BINARY_DIR}/mirror)
set(package ${mirror}/example.com/loam/test/1.0.0/${platform}/terraform-provider-test_v1.0.0)
add_custom_command(OUTPUT ${package} DEPENDS terraform-provider-test
                   COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:terraform-provider-test> ${package})
add_custom_target(e2e_mirror DEPENDS ${package})

add_dependencies(e2e_test loam e2e_mirror)
target_compile_definitions(e2e_test PRIVATE
  E2E_CASES="${CMAKE_CURRENT_SOURCE_DIR}/cases"
  E2E_MIRROR="${mirror}"
  E2E_PROGRAMS="$<TARGET_FILE_DIR:loam>")
