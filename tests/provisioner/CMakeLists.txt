loam_test(provisioner USES provisioner test_support)
