loam_library(plan USES schema state)
