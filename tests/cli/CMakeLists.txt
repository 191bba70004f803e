foreach(name number timeline csv draft)
  hurstle_add_test(${name} LIBRARIES hurstle_cli)
endforeach()

# add_command_test(name [DEVICES] [SLOW]) runs test_<name>.py as cli_<name>. With DEVICES its tests
# that take a device also run as cli_<name>.cuda and cli_<name>.opencl.
function(add_command_test name)
  cmake_parse_arguments(TEST "DEVICES;SLOW" "" "" ${ARGN})
  set(devices cpu)
  if(TEST_DEVICES)
    list(APPEND devices cuda opencl)
  endif()
  foreach(device ${devices})
    set(test cli_${name})
    if(TEST_DEVICES)
      string(APPEND test .${device})
    endif()
    add_test(NAME ${test} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/pytest.sh
      ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
    set(environment HURSTLE_COMMAND=$<TARGET_FILE:hurstle> HURSTLE_TEST_DEVICE=${device}
      HURSTLE_CACHE=${PROJECT_BINARY_DIR}/test-cache)
    set_tests_properties(${test} PROPERTIES
      SKIP_RETURN_CODE 77 TIMEOUT 1200 ENVIRONMENT "${environment}")
    if(TEST_SLOW)
      set_tests_properties(${test} PROPERTIES LABELS slow)
    endif()
  endforeach()
endfunction()

add_command_test(arguments)
add_command_test(listings DEVICES)
add_command_test(csv_input)
add_command_test(npy_input)
add_command_test(output)
add_command_test(full_disk)
add_command_test(simulate DEVICES)
add_command_test(diff DEVICES)
add_command_test(real_data DEVICES)
add_command_test(streaming DEVICES SLOW)
