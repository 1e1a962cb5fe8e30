# Only libssh's headers are needed: the library is loaded when a provisioner first connects.
find_path(LIBSSH_HEADERS libssh/libssh.h REQUIRED)
loam_library(provisioner USES functions schema LINKS ${CMAKE_DL_LIBS})
target_include_directories(loam_provisioner SYSTEM PRIVATE ${LIBSSH_HEADERS})
