loam_library(install USES config lockfile state LINKS ${CMAKE_DL_LIBS})
