cmake_minimum_required(VERSION 3.18)
project(hurstle VERSION 0.1.0 LANGUAGES C)

option(HURSTLE_TESTS "Build the tests" OFF)
option(HURSTLE_BENCH "Build the benchmarks" OFF)
option(HURSTLE_WERROR "Treat compiler warnings as errors" OFF)
set(HURSTLE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(
  "$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wshadow;-Wstrict-prototypes;-Wmissing-prototypes>"
  "$<$<AND:$<COMPILE_LANGUAGE:C>,$<BOOL:${HURSTLE_WERROR}>>:-Werror>")
if(HURSTLE_SANITIZE)
  add_compile_options(-fsanitize=${HURSTLE_SANITIZE} -fno-sanitize-recover=all -g)
  add_link_options(-fsanitize=${HURSTLE_SANITIZE})
endif()

include(cmake/Library.cmake)
foreach(folder base device numeric lang prove stage simulate fracdiff pipeline)
  add_subdirectory(src/${folder})
endforeach()
hurstle_finish_library()
find_package(PNG 1.6 QUIET)
add_subdirectory(cli)
include(cmake/Stages.cmake)

if(HURSTLE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
add_subdirectory(examples)

if(HURSTLE_BENCH)
  add_subdirectory(bench)
endif()
