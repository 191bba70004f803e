hurstle_add_test(error)
hurstle_add_test(hash)
hurstle_add_test(system)
hurstle_add_test(text)
