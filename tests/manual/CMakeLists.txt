if(NOT TARGET hurstle_python)
  return()
endif()

set(pytest ${PROJECT_SOURCE_DIR}/tests/cli/pytest.sh)
set(examples ${CMAKE_CURRENT_SOURCE_DIR}/test_examples.py)
add_test(NAME manual_examples COMMAND ${pytest} ${examples} -m "not ecosystem")
add_test(NAME ecosystem_manual COMMAND ${pytest} ${examples} -m ecosystem)
add_test(NAME manual_pages COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_pages.py)
add_test(NAME manual_harness COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_harness.py)

# The examples link programs of their own, which a sanitized library does not allow.
set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python HURSTLE_BUILD=${PROJECT_BINARY_DIR}
  HURSTLE_CACHE=${PROJECT_BINARY_DIR}/test-cache OMP_NUM_THREADS=1)
set_tests_properties(manual_examples ecosystem_manual manual_pages manual_harness PROPERTIES
  SKIP_RETURN_CODE 77 TIMEOUT 1200 ENVIRONMENT "${environment}" LABELS slow)
