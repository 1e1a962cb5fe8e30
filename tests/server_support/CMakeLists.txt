file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(loam_test_server_support STATIC ${sources})
target_link_libraries(loam_test_server_support PUBLIC loam_server loam_test_real_server GTest::gtest)
