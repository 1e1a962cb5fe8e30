loam_library(provider USES schema state LINKS loam_wire deps::zlib deps::fmt)
