# FFTW is under the GPL, so only this module links to it. The benchmark loads it; nothing installs it.
find_path(FFTW_INCLUDE_DIR fftw3.h)
find_library(FFTW_LIBRARY fftw3)
find_library(FFTW_FLOAT_LIBRARY fftw3f)
if(NOT FFTW_INCLUDE_DIR OR NOT FFTW_LIBRARY OR NOT FFTW_FLOAT_LIBRARY)
  message(STATUS "No FFTW (libfftw3-dev): the benchmark runs without that rival")
  return()
endif()

add_library(rival_fftw MODULE fgn.c diff.c)
set_target_properties(rival_fftw PROPERTIES C_VISIBILITY_PRESET default)
target_include_directories(rival_fftw PRIVATE ${FFTW_INCLUDE_DIR})
target_link_libraries(rival_fftw PRIVATE ${FFTW_LIBRARY} ${FFTW_FLOAT_LIBRARY} m)

# -ffast-math lets the compiler call the C library's vector logf, sinf and cosf.
target_compile_options(rival_fftw PRIVATE -O3 -ffast-math)
include(CheckCCompilerFlag)
check_c_compiler_flag(-march=native HURSTLE_HAVE_MARCH_NATIVE)
if(HURSTLE_HAVE_MARCH_NATIVE)
  target_compile_options(rival_fftw PRIVATE -march=native)
endif()
