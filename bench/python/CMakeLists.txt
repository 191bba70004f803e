add_executable(bench_calls calls.c)
target_link_libraries(bench_calls PRIVATE hurstle_static)
target_compile_definitions(bench_calls PRIVATE SCALE_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/scale.c")
