loam_test(builtin USES builtin test_support)
