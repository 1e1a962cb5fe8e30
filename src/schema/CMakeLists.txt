loam_library(schema USES hcl)
