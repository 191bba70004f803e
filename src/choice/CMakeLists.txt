hurstle_add_objects(hurstle_choice choice.c cost.c)
