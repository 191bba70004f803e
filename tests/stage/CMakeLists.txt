add_library(test_stage_support STATIC compare.c)
target_link_libraries(test_stage_support PUBLIC hurstle_test_support)
target_compile_definitions(test_stage_support PUBLIC PROJECT_FOLDER="${PROJECT_SOURCE_DIR}")

hurstle_add_test(stage_analysis LIBRARIES test_stage_support)
hurstle_add_test(stage_image LIBRARIES test_stage_support)
hurstle_add_test(stage_hosts LIBRARIES test_stage_support)
foreach(name assumptions calls faults random results)
  hurstle_add_test(stage_${name} DEVICES LIBRARIES test_stage_support)
endforeach()
hurstle_label_tests(long stage_random.cpu stage_random.opencl stage_results.opencl)

# The tests build these themselves. As a target they reach the linter with the right flags.
add_library(test_stage_programs OBJECT EXCLUDE_FROM_ALL
  programs/faults.c programs/meaning.c programs/structure.c)
target_include_directories(test_stage_programs PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_options(test_stage_programs PRIVATE -Wno-missing-prototypes -Wno-sign-compare)
