loam_test(server_web USES server test_support test_http_server)

add_test(NAME server_browser COMMAND ${CMAKE_SOURCE_DIR}/tests/page/run $<TARGET_FILE:loam>
                                     ${CMAKE_CURRENT_SOURCE_DIR}/browser.test.js)
set_tests_properties(server_browser PROPERTIES SKIP_RETURN_CODE 77)
