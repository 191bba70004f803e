set(targets csv npy stage certificate fit parameters)
list(TRANSFORM targets REPLACE ".+" "fuzz_\\0.c" OUTPUT_VARIABLE sources)
add_library(fuzz_headers INTERFACE)
target_include_directories(fuzz_headers INTERFACE ${PROJECT_SOURCE_DIR}/cli)
target_link_libraries(fuzz_headers INTERFACE hurstle_internal)

# Any other build only compiles the targets, for its warnings and the linter.
if(NOT HURSTLE_SANITIZE MATCHES fuzzer)
  add_library(fuzz_objects OBJECT exact_arena.c harness.c ${sources})
  target_link_libraries(fuzz_objects PRIVATE fuzz_headers)
  return()
endif()

# The parsers, without the vector code, which takes minutes to compile. The linker drops the
# functions that no target reaches, and with them their calls of what is left out.
file(GLOB parsers CONFIGURE_DEPENDS ../../cli/csv/*.c ../../cli/io/*.c ../../cli/npy/*.c
  ../../cli/support/*.c ../../cli/commands/simulate/model_arguments.c
  ../../src/features/*.c ../../src/features/table/*.c)
file(GLOB parameters CONFIGURE_DEPENDS ../../src/simulate/parameters/[csv]*.c)
foreach(file device/array device/cache device/cpu/pool device/device fracdiff/missing
    fracdiff/options fracdiff/weights numeric/rows simulate/catalogue simulate/plan
    simulate/sinks/selection)
  list(APPEND parsers ../../src/${file}.c)
endforeach()
set(objects base lang lang_front lang_headers emit emit_support prove catalogue)

# Tables point at the back ends and at the models' steps, for which a byte each will do.
set(absent "char hst_cpu_backend, hst_cuda_backend, hst_opencl_backend;\n")
# So it will for calls that are not reached, as fuzz_fit opens no device and makes no plan.
foreach(call allocators_create allocators_free allocators_start array_copy diff_free inverse_free
    level_check timeline_start)
  string(APPEND absent "__attribute__((weak)) char hst_${call};\n")
endforeach()
file(GLOB models CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src/simulate/models
  ../../src/simulate/models/*/*.h)
list(FILTER models EXCLUDE REGEX "^portable/")
foreach(model ${models})
  get_filename_component(family ${model} DIRECTORY)
  get_filename_component(name ${model} NAME_WE)
  list(APPEND objects models_${family})
  string(APPEND absent "char hst_source_models_${family};\n")
  foreach(level ${HURSTLE_LEVELS})
    string(APPEND absent "char hst_steps_${name}_${level}_f32, hst_steps_${name}_${level}_f64;\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT absent.c CONTENT "${absent}")
list(REMOVE_DUPLICATES objects)
list(TRANSFORM objects REPLACE ".+" "$<TARGET_OBJECTS:hurstle_\\0>")

# A stand-in that is linked first keeps the library's own file out.
add_library(fuzz_parsers STATIC harness.c absent.c ${parsers} ${parameters} ${objects})
target_link_libraries(fuzz_parsers PUBLIC fuzz_headers Threads::Threads ${CMAKE_DL_LIBS} m)
target_link_options(fuzz_parsers INTERFACE -fsanitize=fuzzer LINKER:--gc-sections,-z,start-stop-gc)
if(ZLIB_FOUND)
  target_link_libraries(fuzz_parsers PRIVATE ZLIB::ZLIB)
  set_source_files_properties(../../cli/io/gzip.c PROPERTIES COMPILE_DEFINITIONS HURSTLE_HAS_ZLIB)
endif()

add_custom_target(fuzzers)
foreach(name ${targets})
  add_executable(fuzz_${name} fuzz_${name}.c)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_parsers)
  add_dependencies(fuzzers fuzz_${name})
endforeach()
target_sources(fuzz_stage PRIVATE exact_arena.c)
