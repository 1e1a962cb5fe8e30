loam_library(state USES address LINKS deps::simdjson)
