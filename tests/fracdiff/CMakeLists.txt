add_library(test_fracdiff_support STATIC series.c)
target_link_libraries(test_fracdiff_support PUBLIC hurstle_test_support)

hurstle_add_test(weights LIBRARIES test_fracdiff_support)
foreach(name diff diff_methods diff_guard diff_filter diff_inverse)
  hurstle_add_test(${name} DEVICES LIBRARIES test_fracdiff_support)
endforeach()
