# All but main.c is a library, so that the tests can call it. Only the public headers are in reach.
file(GLOB sources CONFIGURE_DEPENDS *.c formats/*.c io/*.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(hurstle_cli STATIC ${sources})
target_include_directories(hurstle_cli PUBLIC .)
target_link_libraries(hurstle_cli PUBLIC hurstle_static)
if(PNG_FOUND)
  target_link_libraries(hurstle_cli PRIVATE PNG::PNG)
  set_source_files_properties(formats/picture.c PROPERTIES COMPILE_DEFINITIONS HURSTLE_HAS_PNG)
endif()

add_executable(hurstle main.c)
target_link_libraries(hurstle PRIVATE hurstle_cli)
set_target_properties(hurstle PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
