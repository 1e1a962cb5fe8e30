loam_test(provider USES provider test_support)
add_dependencies(provider_test terraform-provider-test)
target_compile_definitions(provider_test PRIVATE
  TEST_PROVIDER="$<TARGET_FILE:terraform-provider-test>"
  FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
