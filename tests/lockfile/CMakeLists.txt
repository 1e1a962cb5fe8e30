loam_test(lockfile USES lockfile test_support)
