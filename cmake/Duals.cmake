# The models of HURSTLE_DIFFERENTIABLE, compiled again on dual numbers: as one embedded CUDA source,
# and as one unit for each precision at the two lowest vector levels.
#
# That unit is C++ which needs no header or library of C++'s. So the C compiler's own driver
# compiles it, which keeps its target and flags, and links nothing more. If that driver has no C++,
# the build goes on, and the CPU refuses the gradients of built-in models.

include(CheckCSourceCompiles)
set(HURSTLE_DUAL_FLAGS -xc++ -std=gnu++17 -nostdinc++ -fno-exceptions -fno-rtti)

function(hurstle_find_cplusplus)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  set(CMAKE_REQUIRED_DEFINITIONS ${HURSTLE_DUAL_FLAGS})
  unset(CMAKE_C_STANDARD)
  # It may have been installed since.
  if(NOT HURSTLE_HAS_CPLUSPLUS)
    unset(HURSTLE_HAS_CPLUSPLUS CACHE)
  endif()
  check_c_source_compiles("template <class T> struct dual { T value; };" HURSTLE_HAS_CPLUSPLUS)
  if(NOT HURSTLE_HAS_CPLUSPLUS)
    message(WARNING "${CMAKE_C_COMPILER} cannot compile C++ (install g++), so built-in models "
      "will have no gradients on the CPU")
  endif()
endfunction()

function(hurstle_add_dual_steps file)
  unset(CMAKE_C_STANDARD)
  hurstle_add_vector_objects(hurstle_dual_steps ${file})
  foreach(level ${HURSTLE_LEVELS})
    foreach(target hurstle_dual_steps_${level}_f32 hurstle_dual_steps_${level}_f64)
      get_target_property(options ${target} COMPILE_OPTIONS)
      string(REGEX REPLACE ";-W(strict|missing)-prototypes" "" options "${options}")
      list(APPEND options ${HURSTLE_DUAL_FLAGS} -Wno-missing-field-initializers)
      set_target_properties(${target} PROPERTIES COMPILE_OPTIONS "${options}")
    endforeach()
  endforeach()
endfunction()

function(hurstle_add_duals)
  hurstle_find_cplusplus()
  list(REMOVE_ITEM HURSTLE_LEVELS avx512)
  hurstle_add_vector_objects(hurstle_dual dual/cpu_lanes.c)
  get_property(models GLOBAL PROPERTY HURSTLE_DUAL_MODELS)
  foreach(model ${models})
    get_filename_component(name ${model} NAME)
    set(line "#include \"simulate/models/${model}.h\"\n")
    list(APPEND files ${CMAKE_CURRENT_SOURCE_DIR}/models/${model}.h)
    string(APPEND includes "${line}")
    string(APPEND steps "${line}DUAL_STEPS(${name})\n")
    if(HURSTLE_HAS_CPLUSPLUS)
      string(APPEND declarations "hst_model_steps HST_DUAL_VARIANTS(hst_dual_steps_${name});\n")
      string(APPEND rows "    {\"${name}\", {HST_DUAL_VARIANTS(hst_dual_steps_${name})}},\n")
    endif()
  endforeach()
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/dual_models)
  write_if_changed(${stem}_table.c "#include \"simulate/dual/cpu.h\"
${declarations}const hst_dual_model hst_dual_models[] = {\n${rows}    {0}};\n")
  write_if_changed(${stem}_lanes.c "#include \"simulate/dual/model_steps.hpp\"\n${steps}")
  write_if_changed(${stem}.cl "#include \"numeric/gpu/elementary.clh\"
#include \"simulate/dual/step.hpp\"
${includes}#include \"simulate/dual/kernels.clh\"\n")

  hurstle_add_objects(hurstle_dual_table ${stem}_table.c)
  hurstle_add_kernels(hurstle_dual_kernels ${stem}.cl DEPENDS ${files})
  if(HURSTLE_HAS_CPLUSPLUS)
    hurstle_add_dual_steps(${stem}_lanes.c)
  endif()
endfunction()
