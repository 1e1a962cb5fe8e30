loam_test(wire USES wire)
