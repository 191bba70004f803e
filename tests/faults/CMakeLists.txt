# The runtime's stand-in for libcuda, grown to carry whole jobs. It stands in for NVRTC too.
add_library(faults_stand_in SHARED stand_in/driver.c stand_in/nvrtc.c
  ../device/stand_in/driver.c ../device/stand_in/unused.c)
target_link_libraries(faults_stand_in PRIVATE hurstle_internal)
set_source_files_properties(../device/stand_in/driver.c PROPERTIES COMPILE_DEFINITIONS
  "cuDriverGetVersion=old_version;cuDeviceGetAttribute=old_attribute;cuStreamQuery=old_query")
set_target_properties(faults_stand_in PROPERTIES OUTPUT_NAME cuda SOVERSION 1
  C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY stand_in)

# A program that links this has each function that inject/ wraps routed through its wrapper.
set(wrappers inject/disk.c inject/driver.c inject/memory.c inject/thread.c)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${wrappers})
add_library(fault_injection OBJECT inject/fault.c ${wrappers})
target_link_libraries(fault_injection PRIVATE hurstle_internal)
foreach(file ${wrappers})
  file(STRINGS ${file} lines REGEX "^WRAP")
  list(TRANSFORM lines REPLACE "^WRAP\\([^,]*, ([a-z_]*).*" "LINKER:--wrap=\\1")
  target_link_options(fault_injection INTERFACE ${lines})
endforeach()

file(GLOB jobs CONFIGURE_DEPENDS jobs/*.c)
add_library(fault_jobs STATIC setting.c ${jobs})
target_link_libraries(fault_jobs PUBLIC hurstle_test_support)
target_compile_definitions(fault_jobs PRIVATE STAND_IN="$<TARGET_FILE:faults_stand_in>"
  STAGES_FILE="${CMAKE_CURRENT_SOURCE_DIR}/stages.c")
add_dependencies(fault_jobs faults_stand_in)

add_executable(faulty_hurstle ${PROJECT_SOURCE_DIR}/cli/main.c inject/command.c)
target_link_libraries(faulty_hurstle PRIVATE hurstle_cli fault_injection)
add_dependencies(faulty_hurstle faults_stand_in)

hurstle_add_test(trial SOURCES trial.c LIBRARIES fault_jobs fault_injection)
foreach(name each_fault many_threads full_device)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE fault_jobs)
endforeach()
target_sources(test_each_fault PRIVATE trial.c)
target_link_libraries(test_each_fault PRIVATE fault_injection)

# add_fault_test(name [LABEL label] COMMAND words... [ENVIRONMENT settings...]) adds faults_<name>.
function(add_fault_test name)
  cmake_parse_arguments(TEST "" "LABEL" "COMMAND;ENVIRONMENT" ${ARGN})
  add_test(NAME faults_${name} COMMAND ${TEST_COMMAND})
  list(APPEND TEST_ENVIRONMENT HURSTLE_COMMAND=$<TARGET_FILE:hurstle>
    HURSTLE_FAULTY_COMMAND=$<TARGET_FILE:faulty_hurstle>
    HURSTLE_TEST_STAND_IN=$<TARGET_SONAME_FILE:faults_stand_in>
    HURSTLE_TEST_PNG=$<BOOL:${PNG_FOUND}> HURSTLE_TEST_GZIP=$<BOOL:${ZLIB_FOUND}>)
  set_tests_properties(faults_${name} PROPERTIES
    SKIP_RETURN_CODE 77 TIMEOUT 2400 ENVIRONMENT "${TEST_ENVIRONMENT}" LABELS "${TEST_LABEL}")
endfunction()

set(pytest ${PROJECT_SOURCE_DIR}/tests/cli/pytest.sh)
set(commands ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_command_faults.py)
set(shared_cache ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_shared_cache.py)

foreach(device cpu stand_in)
  add_fault_test(each_site.${device} COMMAND test_each_fault ${device})
  add_fault_test(each_point.${device} LABEL exhaustive COMMAND test_each_fault ${device} every)
  add_fault_test(many_threads.${device} COMMAND test_many_threads ${device})
endforeach()
add_fault_test(runtime.opencl COMMAND test_each_fault opencl sites
  copy_buffers,cross_streams,test_unit_roots)
foreach(device cuda opencl)
  add_fault_test(each_site.${device} LABEL long COMMAND test_each_fault ${device})
  add_fault_test(many_threads.${device} LABEL long COMMAND test_many_threads ${device})
  add_fault_test(shared_cache.${device} LABEL long COMMAND ${shared_cache}
    ENVIRONMENT HURSTLE_TEST_DEVICE=${device})
endforeach()
add_fault_test(shared_cache.cpu COMMAND ${shared_cache})
add_fault_test(command_sites COMMAND ${commands})
add_fault_test(command_points LABEL exhaustive COMMAND ${commands}
  ENVIRONMENT HURSTLE_TEST_POINTS=every)
add_fault_test(full_device.stand_in COMMAND test_full_device stand_in)
add_fault_test(full_device.cuda LABEL long COMMAND test_full_device cuda)
set_tests_properties(faults_full_device.cuda PROPERTIES RUN_SERIAL ON)

# For the linter, which reads the stages as plain C.
add_library(fault_stages OBJECT EXCLUDE_FROM_ALL stages.c)
target_link_libraries(fault_stages PRIVATE hurstle_internal)
target_compile_options(fault_stages PRIVATE -Wno-missing-prototypes -UNDEBUG)
