add_executable(bench_calls calls.c)
target_link_libraries(bench_calls PRIVATE hurstle_static)
