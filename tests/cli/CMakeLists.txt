loam_test(cli USES cli)
