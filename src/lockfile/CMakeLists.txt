loam_library(lockfile USES address)
