loam_test(install USES install test_support LINKS archive)
