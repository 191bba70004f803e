hurstle_add_test(error)
