loam_test(plan USES plan test_support LINKS deps::zlib)
target_compile_definitions(plan_test PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
