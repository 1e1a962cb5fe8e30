add_library(loam_test_http_server STATIC certificate.cc http_server.cc)
target_include_directories(loam_test_http_server PUBLIC ${CMAKE_SOURCE_DIR}/tests)
target_link_libraries(loam_test_http_server PUBLIC loam_net PRIVATE loam_wire OpenSSL::SSL)
