loam_test(docs USES cli test_support)
add_dependencies(docs_test loam terraform-provider-files)
target_compile_definitions(docs_test PRIVATE
  DOCS_SOURCE="${CMAKE_SOURCE_DIR}" DOCS_PROGRAMS="$<TARGET_FILE_DIR:loam>")
