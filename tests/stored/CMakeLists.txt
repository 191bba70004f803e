add_library(test_stored_support STATIC job.c)
target_link_libraries(test_stored_support PUBLIC hurstle_test_support)
target_compile_definitions(test_stored_support PUBLIC STORED_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")

add_executable(print_answers print_answers.c)
target_link_libraries(print_answers PRIVATE test_stored_support)

hurstle_add_test(known_answers DEVICES LIBRARIES test_stored_support)
hurstle_add_test(known_draws DEVICES LIBRARIES test_stored_support)
# PoCL takes seconds to compile each of their kernels.
set_tests_properties(known_answers.opencl known_draws.opencl PROPERTIES
  LABELS exhaustive TIMEOUT 7200)

# The tests build these themselves. As a target they reach the linter with the right flags.
add_library(test_stored_programs OBJECT EXCLUDE_FROM_ALL programs/draws.c programs/own.c)
target_include_directories(test_stored_programs PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_options(test_stored_programs PRIVATE -Wno-missing-prototypes)
