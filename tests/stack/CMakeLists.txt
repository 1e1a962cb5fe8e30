loam_test(stack USES stack test_support test_archive_writer test_http_server)
target_compile_definitions(stack_test PRIVATE STACK_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
