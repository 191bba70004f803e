hurstle_add_test(estimate DEVICES)
hurstle_add_test(octaves)
