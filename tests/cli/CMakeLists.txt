loam_test(cli USES cli)
target_compile_definitions(cli_test PRIVATE CLI_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
