loam_library(install USES config lockfile state LINKS deps::zlib)
