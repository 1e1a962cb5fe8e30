loam_library(plan USES schema state LINKS deps::zlib)
