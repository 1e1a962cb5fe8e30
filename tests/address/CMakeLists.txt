loam_test(address USES address test_support)
