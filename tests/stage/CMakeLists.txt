add_library(test_stage_support STATIC compare.c)
target_link_libraries(test_stage_support PUBLIC hurstle_test_support)
target_compile_definitions(test_stage_support PUBLIC PROJECT_FOLDER="${PROJECT_SOURCE_DIR}")

hurstle_add_test(stage_analysis LIBRARIES test_stage_support)
foreach(name calls faults results)
  hurstle_add_test(stage_${name} DEVICES LIBRARIES test_stage_support)
endforeach()
set_tests_properties(stage_results.opencl PROPERTIES LABELS slow)
