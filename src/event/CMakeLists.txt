loam_library(event USES plan)
