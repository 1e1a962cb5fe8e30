loam_library(render USES config event)
