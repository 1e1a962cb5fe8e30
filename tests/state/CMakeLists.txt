loam_test(state USES state test_support)
target_compile_definitions(state_test PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
