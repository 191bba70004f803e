set(kernels ${CMAKE_CURRENT_BINARY_DIR}/kernels_source.c)
add_custom_command(OUTPUT ${kernels}
  COMMAND ${CMAKE_COMMAND} -DINPUT=${CMAKE_CURRENT_SOURCE_DIR}/kernels.cl -DOUTPUT=${kernels}
    -DSYMBOL=test_kernels -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  DEPENDS kernels.cl)
add_library(device_harness STATIC harness.c gate.c ${kernels})
target_link_libraries(device_harness PUBLIC hurstle_test_support)

# The conformance suite. device_faults makes driver calls fail on purpose, and device_order holds
# streams back, which a checker that runs one command at a time does not allow.
foreach(name info buffers copy allocator modules cache order large faults fork)
  hurstle_add_test(device_${name} DEVICES LIBRARIES device_harness)
endforeach()
string(COMPARE NOTEQUAL "${HURSTLE_SANITIZE}" "" is_sanitized)
target_compile_definitions(test_device_allocator PRIVATE IS_SANITIZED=${is_sanitized})

# Oclgrind preloads itself, which a sanitizer does not allow, and exits with 0 whatever it finds.
find_program(OCLGRIND oclgrind)
if(OCLGRIND AND NOT HURSTLE_SANITIZE)
  foreach(name info buffers copy allocator modules)
    add_test(NAME device_${name}.oclgrind
      COMMAND ${OCLGRIND} --check-api --data-races $<TARGET_FILE:test_device_${name}> opencl)
    set_tests_properties(device_${name}.oclgrind PROPERTIES TIMEOUT 1200
      FAIL_REGULAR_EXPRESSION "Invalid (read|write)|data race|divergence|error detected"
      ENVIRONMENT "HURSTLE_CACHE=${PROJECT_BINARY_DIR}/test-cache;HURSTLE_EXACT_BUFFERS=1")
  endforeach()
endif()

hurstle_add_test(device_choice)
hurstle_add_test(cpu_modules LIBRARIES device_harness)
hurstle_add_test(pool LIBRARIES device_harness)
hurstle_add_test(cuda_images LIBRARIES device_harness)

add_library(cuda_stand_in SHARED stand_in/driver.c stand_in/unused.c)
target_link_libraries(cuda_stand_in PRIVATE hurstle_internal)
set_target_properties(cuda_stand_in PROPERTIES OUTPUT_NAME cuda SOVERSION 1
  C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY stand_in)
hurstle_add_test(cuda_stand_in LIBRARIES device_harness)
add_dependencies(test_cuda_stand_in cuda_stand_in)
target_compile_definitions(test_cuda_stand_in PRIVATE STAND_IN="$<TARGET_FILE:cuda_stand_in>")

# These two report themselves skipped where the real headers are absent.
hurstle_add_test(opencl_declarations)
hurstle_add_test(cuda_declarations)
find_path(CUDA_HEADERS nvrtc.h HINTS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda
  PATH_SUFFIXES include)
if(CUDA_HEADERS)
  target_include_directories(test_cuda_declarations SYSTEM PRIVATE ${CUDA_HEADERS})
endif()
