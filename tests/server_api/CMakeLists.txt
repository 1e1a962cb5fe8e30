loam_test(server_api USES test_running_server)
target_compile_definitions(server_api_test PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
