loam_test(engine USES engine test_support LINKS rapidcheck)
