loam_test(schema USES schema test_support)
