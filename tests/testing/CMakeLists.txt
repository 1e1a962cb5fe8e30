loam_test(testing USES testing test_support)
