if(NOT TARGET hurstle_python)
  return()
endif()

# The runtime's stand-in for libcuda, with a newer version and what the package itself calls.
add_library(python_stand_in SHARED stand_in.c ../device/stand_in/driver.c
  ../device/stand_in/unused.c)
target_link_libraries(python_stand_in PRIVATE hurstle_internal)
set_source_files_properties(../device/stand_in/driver.c PROPERTIES COMPILE_DEFINITIONS
  "cuDriverGetVersion=replaced_version;cuStreamSynchronize=replaced_wait")
set_target_properties(python_stand_in PROPERTIES OUTPUT_NAME cuda SOVERSION 1
  C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY stand_in)

add_executable(workflow workflow.c)
target_link_libraries(workflow PRIVATE hurstle_test_support)

# Each test_<name>.py runs as python_<name>, on every device.
file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file ${files})
  get_filename_component(name ${file} NAME_WE)
  string(REGEX REPLACE "^test_" "python_" name ${name})
  add_test(NAME ${name} COMMAND ${PROJECT_SOURCE_DIR}/tests/cli/pytest.sh ${file})
  set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python HURSTLE_COMMAND=$<TARGET_FILE:hurstle>
    HURSTLE_TEST_WORKFLOW=$<TARGET_FILE:workflow> HURSTLE_CACHE=${PROJECT_BINARY_DIR}/test-cache)
  if(name STREQUAL python_stand_in)
    list(APPEND environment HURSTLE_TEST_STAND_IN=$<TARGET_FILE:python_stand_in>)
  endif()
  set_tests_properties(${name} PROPERTIES
    SKIP_RETURN_CODE 77 TIMEOUT 1200 ENVIRONMENT "${environment}")
endforeach()
