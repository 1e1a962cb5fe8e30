loam_library(provider USES schema state)
