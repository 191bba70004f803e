# A sanitized library needs its run-time in every program that links it.
if(HURSTLE_SANITIZE)
  return()
endif()

add_test(NAME install_library
  COMMAND ${PROJECT_SOURCE_DIR}/tests/cli/pytest.sh ${CMAKE_CURRENT_SOURCE_DIR}/test_library.py)
set_tests_properties(install_library PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 1200 ENVIRONMENT
  "HURSTLE_BUILD=${PROJECT_BINARY_DIR};HURSTLE_CACHE=${PROJECT_BINARY_DIR}/test-cache")
