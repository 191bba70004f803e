# The catalogue. hurstle_add_models(family names...) takes each model from models/<family>/<name>.h.
#
# A family is compiled as one unit, since the preludes cost far more than a model: once for the
# host's table, once for each vector level and precision, and once as embedded GPU source.

function(write_if_changed path text)
  file(CONFIGURE OUTPUT ${path} CONTENT "${text}" @ONLY)
endfunction()

function(hurstle_add_models family)
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/models_${family})
  set(includes "")
  set(rows "")
  set(steps "")
  foreach(name ${ARGN})
    set(line "#include \"simulate/models/${family}/${name}.h\"\n")
    string(APPEND includes "${line}")
    set(differentiable false)
    if(name IN_LIST HURSTLE_DIFFERENTIABLE)
      set(differentiable true)
      set_property(GLOBAL APPEND PROPERTY HURSTLE_DUAL_MODELS ${family}/${name})
    endif()
    set(scanned false)
    string(APPEND steps "${line}#define MODEL ${name}\n")
    if(name IN_LIST HURSTLE_SCANNED_ON_CPU)
      set(scanned true)
      string(APPEND steps "#include \"simulate/stepped/model_scan.h\"\n")
    endif()
    string(APPEND steps "#include \"simulate/stepped/model_steps.h\"\n")
    string(APPEND rows "#define DIFFERENTIABLE ${differentiable}\n#define SCANS_ON_CPU ${scanned}\n"
      "${line}#undef DIFFERENTIABLE\n#undef SCANS_ON_CPU\n")
  endforeach()
  write_if_changed(${stem}_table.c "#include \"simulate/describe.h\"
extern const char hst_source_models_${family}[];
#define FAMILY \"${family}\"
#define FAMILY_SOURCE hst_source_models_${family}
${rows}")
  write_if_changed(${stem}_lanes.c "#include \"simulate/stepped/tile.h\"\n${steps}")
  write_if_changed(${stem}.cl "#include \"numeric/gpu/elementary.clh\"
#include \"simulate/stepped/portable/step.h\"
${includes}#include \"simulate/stepped/kernels.clh\"\n")

  hurstle_add_objects(hurstle_models_${family} ${stem}_table.c)
  hurstle_add_vector_objects(hurstle_models_${family} ${stem}_lanes.c)
  file(GLOB files CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/models/${family}/*.h)
  hurstle_add_kernels(hurstle_models_${family}_kernels ${stem}.cl DEPENDS ${files})
  set_property(GLOBAL APPEND PROPERTY HURSTLE_MODELS ${ARGN})
endfunction()

function(hurstle_finish_models)
  get_property(names GLOBAL PROPERTY HURSTLE_MODELS)
  set(declarations "")
  set(rows "")
  foreach(name ${names})
    string(APPEND declarations "extern const hst_model hst_model_${name};\n")
    string(APPEND rows "    &hst_model_${name},\n")
  endforeach()
  set(file ${CMAKE_CURRENT_BINARY_DIR}/catalogue_rows.c)
  write_if_changed(${file} "#include \"simulate/model.h\"
${declarations}const hst_model *const hst_catalogue[] = {\n${rows}    NULL};\n")
  hurstle_add_objects(hurstle_catalogue ${file})
endfunction()
