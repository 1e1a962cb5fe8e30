# Builds NAME.cc as the libFuzzer program `NAME_fuzzer`.
function(loam_fuzzer name)
  add_executable(${name}_fuzzer ${name}.cc entry.cc)
  target_link_libraries(${name}_fuzzer PRIVATE ${ARGN})
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name}_fuzzer)
endfunction()

add_custom_target(fuzzers)
loam_fuzzer(native loam_functions)
loam_fuzzer(json loam_hcl)
loam_fuzzer(codecs loam_value)
loam_fuzzer(files loam_plan deps::zlib)
