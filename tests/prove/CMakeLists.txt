hurstle_add_test(prove)

# The soundness tests compile this themselves, with sanitizers. Here it gets the usual warnings.
add_library(prove_watch OBJECT watch.c)
target_link_libraries(prove_watch PRIVATE hurstle_internal)

foreach(name command certificates solvers corpus published operators soundness)
  add_test(NAME prove_${name} COMMAND ${PROJECT_SOURCE_DIR}/tests/cli/pytest.sh
    ${CMAKE_CURRENT_SOURCE_DIR}/test_prove_${name}.py)
  set(environment HURSTLE_COMMAND=$<TARGET_FILE:hurstle>
    HURSTLE_LIBRARY=$<TARGET_FILE:hurstle_static> HURSTLE_SANITIZE=${HURSTLE_SANITIZE})
  set_tests_properties(prove_${name} PROPERTIES
    SKIP_RETURN_CODE 77 TIMEOUT 2400 ENVIRONMENT "${environment}")
endforeach()
hurstle_label_tests(long prove_operators prove_soundness)
