hurstle_add_test(estimate DEVICES)
