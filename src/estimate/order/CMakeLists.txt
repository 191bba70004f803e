hurstle_add_objects(hurstle_order order.c scan.c)
