find_path(CMOCKA_INCLUDE_DIR cmocka.h REQUIRED)
find_library(CMOCKA_LIBRARY cmocka REQUIRED)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(hurstle_test_support STATIC ${support})
target_include_directories(hurstle_test_support PUBLIC . ${CMOCKA_INCLUDE_DIR})
target_link_libraries(hurstle_test_support PUBLIC hurstle_static hurstle_internal ${CMOCKA_LIBRARY})

# FFTW and Random123, which tests compare with. The library uses neither.
find_path(FFTW_INCLUDE_DIR fftw3.h REQUIRED)
find_library(FFTW_LIBRARY fftw3 REQUIRED)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
add_library(hurstle_oracles INTERFACE)
target_include_directories(hurstle_oracles SYSTEM INTERFACE
  ${FFTW_INCLUDE_DIR} ${RANDOM123_INCLUDE_DIR})
target_link_libraries(hurstle_oracles INTERFACE ${FFTW_LIBRARY})

# hurstle_add_test(name [DEVICES] [SOURCES files...] [LIBRARIES libraries...]) builds test_<name>.c.
# With DEVICES it runs once for each back end, whose name is its argument, as the test
# <name>.<device>. A program that exits with 77 is reported as skipped.
function(hurstle_add_test name)
  cmake_parse_arguments(TEST "DEVICES" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(test_${name} test_${name}.c ${TEST_SOURCES})
  target_link_libraries(test_${name} PRIVATE hurstle_test_support ${TEST_LIBRARIES})
  set(tests)
  if(TEST_DEVICES)
    foreach(device cpu cuda opencl)
      add_test(NAME ${name}.${device} COMMAND test_${name} ${device})
      list(APPEND tests ${name}.${device})
    endforeach()
  else()
    add_test(NAME ${name} COMMAND test_${name})
    set(tests ${name})
  endif()
  set_tests_properties(${tests} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 1200
    ENVIRONMENT HURSTLE_CACHE=${PROJECT_BINARY_DIR}/test-cache)
endfunction()

# hurstle_label_tests(label tests...) gives tests of this folder a label: `slow` leaves them out of
# the sanitizers' runs, and `long` and `exhaustive` also move them to targets of their own.
function(hurstle_label_tests label)
  set_property(TEST ${ARGN} APPEND PROPERTY LABELS ${label})
endfunction()

set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES
  ${CMAKE_CURRENT_SOURCE_DIR}/environment.cmake)

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(file ${folders})
  get_filename_component(folder ${file} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
