loam_library(backend USES state LINKS deps::zlib)
