loam_library(state USES address)
