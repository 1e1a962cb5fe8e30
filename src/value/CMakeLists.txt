loam_library(value USES base LINKS deps::mpfr)
