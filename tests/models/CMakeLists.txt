# Each file tests some models' laws through the command. On OpenCL the loop over the catalogue shows
# that the paths are the CPU's, so these run on the CPU and CUDA only.
file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file ${files})
  get_filename_component(stem ${file} NAME_WE)
  string(REPLACE test_ models_ name ${stem})
  foreach(device cpu cuda)
    add_test(NAME ${name}.${device} COMMAND ${PROJECT_SOURCE_DIR}/tests/cli/pytest.sh ${file})
    set(environment HURSTLE_COMMAND=$<TARGET_FILE:hurstle> HURSTLE_TEST_DEVICE=${device}
      HURSTLE_CACHE=${PROJECT_BINARY_DIR}/test-cache)
    set_tests_properties(${name}.${device} PROPERTIES
      SKIP_RETURN_CODE 77 TIMEOUT 1200 LABELS slow ENVIRONMENT "${environment}")
  endforeach()
endforeach()
