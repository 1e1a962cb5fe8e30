loam_library(address USES hcl)
