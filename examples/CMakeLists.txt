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

foreach(example calibration features)
  add_executable(${example} ${example}/main.c)
  target_link_libraries(${example} PRIVATE hurstle_shared)
endforeach()

# Compiling stages for every device takes seconds, so a plain build leaves these two out.
if(PNG_FOUND)
  foreach(example sobel latbol)
    add_executable(${example} ${example}/main.c)
    if(NOT HURSTLE_TESTS)
      set_target_properties(${example} PROPERTIES EXCLUDE_FROM_ALL ON)
    endif()
    target_link_libraries(${example} PRIVATE hurstle_shared PNG::PNG)
  endforeach()
  hurstle_add_stages(sobel sobel/sobel.c)
  hurstle_add_stages(latbol latbol/scene.c)
endif()

# A stage is also plain C, which editors and linters read with these options.
if(HURSTLE_TESTS)
  add_library(example_stages OBJECT
    calibration/smile.c features/volatility.c latbol/latbol.c latbol/scene.c sobel/sobel.c
    models/double_well.c models/gbm.c models/ou.c)
  target_link_libraries(example_stages PRIVATE hurstle_shared)
  target_compile_options(example_stages PRIVATE
    -Wno-missing-prototypes -Wno-unused-parameter -UNDEBUG)
endif()
