if(NOT TARGET hurstle_python)
  return()
endif()

# These are skipped without PyTorch, JAX, Dask or MPI, which `make test-ecosystem` installs.
file(GLOB files CONFIGURE_DEPENDS test_*.py)
set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python HURSTLE_COMMAND=$<TARGET_FILE:hurstle>
  HURSTLE_CACHE=${PROJECT_BINARY_DIR}/test-cache OMP_NUM_THREADS=1)
foreach(file ${files})
  get_filename_component(name ${file} NAME_WE)
  string(REGEX REPLACE "^test_" "ecosystem_" name ${name})
  add_test(NAME ${name} COMMAND ${PROJECT_SOURCE_DIR}/tests/cli/pytest.sh ${file})
  set_tests_properties(${name} PROPERTIES
    SKIP_RETURN_CODE 77 TIMEOUT 1200 ENVIRONMENT "${environment}" LABELS slow)
endforeach()
