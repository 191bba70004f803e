add_library(test_fracdiff_support STATIC inverting.c reference.c series.c)
target_link_libraries(test_fracdiff_support PUBLIC hurstle_test_support)

hurstle_add_test(weights LIBRARIES test_fracdiff_support)
foreach(name diff diff_methods diff_guard diff_filter diff_inputs diff_inverse diff_steps)
  hurstle_add_test(${name} DEVICES LIBRARIES test_fracdiff_support)
endforeach()
hurstle_add_test(diff_round_trips DEVICES LIBRARIES test_fracdiff_support)
set_tests_properties(diff_round_trips.cpu diff_round_trips.cuda diff_round_trips.opencl
  PROPERTIES LABELS slow)
hurstle_label_tests(long diff_methods.opencl diff_guard.opencl diff_inputs.opencl)
