hurstle_add_test(choice)
