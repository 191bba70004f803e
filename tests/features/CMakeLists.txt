hurstle_add_test(fit DEVICES)
hurstle_add_test(timeline)
hurstle_add_test(until)
