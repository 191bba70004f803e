hurstle_add_objects(hurstle_base error.c)
set_source_files_properties(error.c PROPERTIES
  COMPILE_DEFINITIONS HURSTLE_VERSION="${PROJECT_VERSION}")
