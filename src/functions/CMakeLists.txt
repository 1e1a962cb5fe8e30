loam_library(functions USES hcl LINKS deps::re2 deps::yaml deps::zlib deps::utf8proc OpenSSL::Crypto)
