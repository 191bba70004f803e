add_executable(lang_probe probe.c)
target_link_libraries(lang_probe PRIVATE hurstle_static hurstle_internal)

hurstle_add_test(lang_ir)
hurstle_add_test(lang_interpret LIBRARIES hurstle_oracles)

set(environment HURSTLE_LANG_PROBE=$<TARGET_FILE:lang_probe>
  HURSTLE_TEST_SANITIZERS=${HURSTLE_SANITIZE})
foreach(name generated meaning refusals limits files)
  add_test(NAME lang_${name} COMMAND ${PROJECT_SOURCE_DIR}/tests/cli/pytest.sh
    ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(lang_${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 1200
    ENVIRONMENT "${environment}")
endforeach()
hurstle_label_tests(long lang_generated)
