add_executable(vector_add vector_add.c)
target_link_libraries(vector_add PRIVATE hurstle_shared)
add_subdirectory(rust)

if(HURSTLE_TESTS)
  foreach(device cpu cuda opencl)
    add_test(NAME vector_add.${device} COMMAND vector_add ${device})
    set_tests_properties(vector_add.${device} PROPERTIES
      PASS_REGULAR_EXPRESSION "11 22 33 44 on "
      FAIL_REGULAR_EXPRESSION "Sanitizer"
      SKIP_REGULAR_EXPRESSION "no (CUDA|OpenCL) (driver|device|loader)"
      ENVIRONMENT HURSTLE_CACHE=${PROJECT_BINARY_DIR}/test-cache)
  endforeach()
endif()
