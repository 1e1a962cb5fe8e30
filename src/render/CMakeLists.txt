loam_library(render USES config event LINKS deps::fmt)
