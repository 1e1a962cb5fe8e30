find_package(Threads REQUIRED)
find_package(OpenSSL REQUIRED)

# Declares `deps::NAME` from system libraries. Static archives come first, because every shared
# library costs time at each start.
function(loam_dependency name)
  add_library(deps::${name} INTERFACE IMPORTED GLOBAL)
  foreach(library IN LISTS ARGN)
    find_library(LOAM_LIB_${library} NAMES lib${library}.a ${library} REQUIRED)
    target_link_libraries(deps::${name} INTERFACE ${LOAM_LIB_${library}})
  endforeach()
endfunction()

loam_dependency(fmt fmt)
loam_dependency(simdjson simdjson)
loam_dependency(utf8proc utf8proc)
loam_dependency(mpfr mpfr gmp)
loam_dependency(re2 re2)
loam_dependency(yaml yaml)
loam_dependency(zlib z)
loam_dependency(crypt crypt)
