find_package(benchmark REQUIRED)

add_executable(hot_paths hot_paths.cc)
target_link_libraries(hot_paths PRIVATE loam_engine loam_render benchmark::benchmark_main)

file(GLOB server_bench_sources CONFIGURE_DEPENDS server/*.cc)
add_executable(server_bench ${server_bench_sources})
target_include_directories(server_bench PRIVATE ${CMAKE_SOURCE_DIR}/tests)
target_link_libraries(server_bench PRIVATE loam_test_running_server)
