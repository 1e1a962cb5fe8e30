loam_test(config USES config test_support)
target_compile_definitions(config_test PRIVATE CASES="${CMAKE_CURRENT_SOURCE_DIR}/cases")
