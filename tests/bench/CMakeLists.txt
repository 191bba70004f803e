add_test(NAME bench COMMAND sh -c
  "python3 -c 'import pytest, scipy' || exit 77 && exec python3 -B -m pytest -q -p no:cacheprovider"
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python HURSTLE_COMMAND=$<TARGET_FILE:hurstle>
  HURSTLE_CACHE=${PROJECT_BINARY_DIR}/test-cache)
set_tests_properties(bench PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "${environment}")
