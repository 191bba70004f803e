hurstle_add_objects(hurstle_base clock.c dialogue.c elf.c error.c file.c hash.c library.c
  machine.c memory.c process.c signals.c spelling.c text.c thread.c)
set_source_files_properties(error.c PROPERTIES
  COMPILE_DEFINITIONS HURSTLE_VERSION="${PROJECT_VERSION}")
