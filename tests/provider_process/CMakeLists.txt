file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(terraform-provider-test ${sources})
target_link_libraries(terraform-provider-test PRIVATE loam_wire loam_schema deps::grpc)
