loam_test(base USES base test_support)
