# How the folders under src/ add their code to libhurstle.

include(GNUInstallDirs)
find_package(Threads REQUIRED)

add_library(hurstle_internal INTERFACE)
target_include_directories(hurstle_internal INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)

# The objects go into the library, or into the target HURSTLE_INTO where a test sets that.
function(hurstle_add_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_link_libraries(${name} PRIVATE hurstle_internal)
  if(HURSTLE_INTO)
    target_sources(${HURSTLE_INTO} PRIVATE $<TARGET_OBJECTS:${name}>)
  else()
    set_property(GLOBAL APPEND PROPERTY HURSTLE_OBJECTS $<TARGET_OBJECTS:${name}>)
  endif()
endfunction()

# hurstle_add_vector_objects(name [F64_ONLY] files...) compiles each file once for every vector level
# and precision. numeric/lanes.h turns the definitions into types and symbol names.
set(HURSTLE_LEVELS baseline)
set(HURSTLE_BYTES_baseline 16)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND HURSTLE_LEVELS avx2 avx512)
  set(HURSTLE_BYTES_avx2 32)
  set(HURSTLE_FLAGS_avx2 -mavx2 -mfma -mtune=haswell)
  set(HURSTLE_BYTES_avx512 64)
  set(HURSTLE_FLAGS_avx512 -mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma -mtune=skylake-avx512)
endif()

function(hurstle_add_vector_objects name)
  cmake_parse_arguments(VECTOR "F64_ONLY" "" "" ${ARGN})
  set(precisions 32 64)
  if(VECTOR_F64_ONLY)
    set(precisions 64)
  endif()
  foreach(level ${HURSTLE_LEVELS})
    foreach(bits ${precisions})
      set(target ${name}_${level}_f${bits})
      hurstle_add_objects(${target} ${VECTOR_UNPARSED_ARGUMENTS})
      target_compile_definitions(${target} PRIVATE
        REAL_BITS=${bits} VECTOR_BYTES=${HURSTLE_BYTES_${level}} VARIANT=${level}_f${bits})
      # Scheduling interleaves the long, independent chains of unrolled vectors: 15% on fGn.
      target_compile_options(${target} PRIVATE
        ${HURSTLE_FLAGS_${level}} -ffp-contract=fast -fno-math-errno
        "$<$<C_COMPILER_ID:GNU>:-fschedule-insns;-fsched-pressure>")
    endforeach()
  endforeach()
endfunction()

# hurstle_add_kernels(name files... [DEPENDS headers...]) embeds each GPU source file, with its
# includes expanded, as `const char hst_source_<file name>[]`.
function(hurstle_add_kernels name)
  cmake_parse_arguments(KERNELS "" "" "DEPENDS" ${ARGN})
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.clh
    ${PROJECT_SOURCE_DIR}/src/*.hpp ${PROJECT_SOURCE_DIR}/src/*/portable/*.h)
  set(generated)
  foreach(file ${KERNELS_UNPARSED_ARGUMENTS})
    get_filename_component(stem ${file} NAME_WE)
    get_filename_component(input ${file} ABSOLUTE)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${stem}_source.c)
    add_custom_command(OUTPUT ${output}
      COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/src
        -DINPUT=${input} -DOUTPUT=${output} -DSYMBOL=hst_source_${stem}
        -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
      DEPENDS ${file} ${headers} ${KERNELS_DEPENDS} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
      COMMENT "Embedding ${stem}")
    list(APPEND generated ${output})
  endforeach()
  hurstle_add_objects(${name} ${generated})
endfunction()

function(hurstle_finish_library)
  get_property(objects GLOBAL PROPERTY HURSTLE_OBJECTS)
  add_library(hurstle_shared SHARED ${objects})
  add_library(hurstle_static STATIC ${objects})
  foreach(target hurstle_shared hurstle_static)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME hurstle LINKER_LANGUAGE C)
    target_include_directories(${target} INTERFACE
      $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
      $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    target_link_libraries(${target} PUBLIC Threads::Threads ${CMAKE_DL_LIBS} m)
  endforeach()
  add_library(hurstle::hurstle ALIAS hurstle_shared)
  add_library(hurstle::static ALIAS hurstle_static)
  set_target_properties(hurstle_static PROPERTIES EXPORT_NAME static)
  set_target_properties(hurstle_shared PROPERTIES EXPORT_NAME hurstle
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  # Worker threads and fork handlers outlive a dlclose, so their code must too.
  target_link_options(hurstle_shared PRIVATE LINKER:-z,nodelete)
endfunction()
