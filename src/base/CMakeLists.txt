hurstle_add_objects(hurstle_base clock.c context.c float_mode.c
  descriptor.c coprocess.c elf.c error.c file.c hash.c json_read.c
  json_write.c library.c machine.c memory.c name_list.c notation.c
  number_format.c number_parse.c powers.c process.c
  signals.c spelling.c temp_file.c text.c thread.c utf8.c words.c)
set_source_files_properties(error.c PROPERTIES
  COMPILE_DEFINITIONS HURSTLE_VERSION="${PROJECT_VERSION}")
