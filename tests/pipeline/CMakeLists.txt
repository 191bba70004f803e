foreach(name pipeline_flow pipeline_stops pipeline_series pipeline_stages)
  hurstle_add_test(${name} DEVICES SOURCES counting.c)
endforeach()
hurstle_label_tests(long pipeline_series.opencl)
target_compile_definitions(test_pipeline_stages PRIVATE
  STAGES_FILE="${CMAKE_CURRENT_SOURCE_DIR}/stages.c")

# For the linter, which reads the stages as plain C.
add_library(pipeline_stages OBJECT EXCLUDE_FROM_ALL stages.c)
target_link_libraries(pipeline_stages PRIVATE hurstle_internal)
target_compile_options(pipeline_stages PRIVATE -Wno-missing-prototypes -UNDEBUG)
