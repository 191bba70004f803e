# hurstle_add_stages(target files... [VERIFY] [CERTIFICATES folder] [DEFINES NAME[=VALUE]...]
#                    [INCLUDE_FOLDERS folders...] [CUDA_ARCHITECTURE number]
#                    [CPU_OPTIONS text] [CUDA_OPTIONS text] [OPENCL_OPTIONS text])
#
# Compiles each Stage C file when `target` is built, and embeds the code in it. For blur.c the
# target's sources may then include "blur_stages.h", which has a typed wrapper for each stage. With
# VERIFY the build fails on anything that is not proved. It runs the target hurstle::command.

cmake_policy(PUSH)
if(POLICY CMP0116)
  cmake_policy(SET CMP0116 NEW)
endif()

function(hurstle_add_stages target)
  cmake_parse_arguments(PARSE_ARGV 1 STAGES "VERIFY"
    "CERTIFICATES;CUDA_ARCHITECTURE;CPU_OPTIONS;CUDA_OPTIONS;OPENCL_OPTIONS"
    "DEFINES;INCLUDE_FOLDERS")
  if(NOT STAGES_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "hurstle_add_stages(${target}) names no file")
  endif()

  set(flags)
  if(STAGES_VERIFY)
    list(APPEND flags --checks proved)
  endif()
  if(STAGES_CERTIFICATES)
    get_filename_component(certificates ${STAGES_CERTIFICATES} ABSOLUTE)
    list(APPEND flags --certificate ${certificates})
  endif()
  if(STAGES_CUDA_ARCHITECTURE)
    list(APPEND flags --arch ${STAGES_CUDA_ARCHITECTURE})
  endif()
  foreach(kind cpu cuda opencl)
    string(TOUPPER STAGES_${kind}_OPTIONS variable)
    if(${variable})
      list(APPEND flags "--${kind}-options=${${variable}}")
    endif()
  endforeach()
  foreach(define ${STAGES_DEFINES})
    list(APPEND flags -D ${define})
  endforeach()
  foreach(include_folder ${STAGES_INCLUDE_FOLDERS})
    get_filename_component(include_folder ${include_folder} ABSOLUTE)
    list(APPEND flags -I ${include_folder})
  endforeach()

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_stages)
  foreach(file ${STAGES_UNPARSED_ARGUMENTS})
    get_filename_component(file ${file} ABSOLUTE)
    get_filename_component(stem ${file} NAME_WLE)
    string(MAKE_C_IDENTIFIER ${stem} prefix)
    string(TOUPPER ${prefix} guard)
    set(header ${folder}/${prefix}_stages.h)
    # Older releases of CMake do not follow the headers that the file includes.
    set(depfile)
    if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.21)
      set(depfile DEPFILE ${header}.d)
    endif()
    file(CONFIGURE OUTPUT ${folder}/${prefix}_stages.c
      CONTENT "#define ${guard}_STAGES_DEFINE_IMAGE\n#include \"${prefix}_stages.h\"\n")
    add_custom_command(OUTPUT ${header}
      COMMAND hurstle::command compile ${file} --emit header --prefix ${prefix} ${flags} -o ${header}
        --depfile ${header}.d
      DEPENDS hurstle::command ${file} ${depfile}
      COMMENT "Compiling the stages of ${stem}" VERBATIM)
    target_sources(${target} PRIVATE ${header} ${folder}/${prefix}_stages.c)
  endforeach()
  target_include_directories(${target} PRIVATE ${folder})
endfunction()

cmake_policy(POP)
