add_library(loam_test_support STATIC support.cc)
target_include_directories(loam_test_support PUBLIC ${CMAKE_SOURCE_DIR}/tests)
target_link_libraries(loam_test_support PUBLIC loam_base)
