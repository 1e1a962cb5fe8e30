loam_library(cli USES codegen project render stack testing server upgrade)

add_executable(loam main.cc)
target_link_libraries(loam PRIVATE loam_cli)
# Every shared library costs time at each start.
target_link_options(loam PRIVATE -static-libstdc++ -static-libgcc)
