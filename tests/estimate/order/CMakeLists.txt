hurstle_add_test(order SOURCES slow.c ../walks.c)
