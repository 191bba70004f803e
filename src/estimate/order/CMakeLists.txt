hurstle_add_objects(hurstle_order criterion.c order.c scan.c)
