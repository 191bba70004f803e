add_test(NAME layers COMMAND ${PROJECT_SOURCE_DIR}/tests/cli/pytest.sh
  ${CMAKE_CURRENT_SOURCE_DIR}/test_layers.py)
set_tests_properties(layers PROPERTIES
  SKIP_RETURN_CODE 77 ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/scripts)
