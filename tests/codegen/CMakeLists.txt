loam_test(codegen USES codegen test_support)
target_compile_definitions(codegen_test PRIVATE CODEGEN_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
