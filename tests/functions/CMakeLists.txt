loam_test(functions USES functions test_support LINKS OpenSSL::Crypto)
target_compile_definitions(functions_test PRIVATE
  LOAM_FUNCTIONS_MANUAL="${CMAKE_SOURCE_DIR}/docs/functions.md")
