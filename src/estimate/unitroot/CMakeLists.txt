hurstle_add_objects(hurstle_unitroot adf.c design.c kpss.c sample.c unitroot.c)
