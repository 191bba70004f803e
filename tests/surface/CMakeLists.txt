hurstle_add_test(growth)

add_test(NAME surface
  COMMAND ${PROJECT_SOURCE_DIR}/tests/cli/pytest.sh ${CMAKE_CURRENT_SOURCE_DIR}/test_surface.py)
set_tests_properties(surface PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 1200 ENVIRONMENT
  "HURSTLE_COMMAND=$<TARGET_FILE:hurstle>;HURSTLE_CACHE=${PROJECT_BINARY_DIR}/test-cache")
