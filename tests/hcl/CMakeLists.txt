loam_test(hcl USES hcl test_support LINKS rapidcheck)
