hurstle_add_test(timeline)
hurstle_add_test(until)
