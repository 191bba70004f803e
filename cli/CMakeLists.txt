# All but main.c is a library, so that the tests can call it. Only the public headers are in reach.
file(GLOB sources CONFIGURE_DEPENDS *.c formats/*.c io/*.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(hurstle_cli STATIC ${sources})
target_include_directories(hurstle_cli PUBLIC .)
target_link_libraries(hurstle_cli PUBLIC hurstle_static)

add_executable(hurstle main.c)
target_link_libraries(hurstle PRIVATE hurstle_cli)
set_target_properties(hurstle PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
