loam_test(value USES value LINKS rapidcheck)
