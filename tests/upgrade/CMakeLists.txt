loam_test(upgrade USES upgrade test_support test_archive_writer test_http_server test_real_server)
target_compile_definitions(upgrade_test PRIVATE UPGRADE_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
