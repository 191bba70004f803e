find_package(CUDAToolkit QUIET)
if(NOT TARGET CUDA::cudart)
  message(STATUS "No CUDA toolkit: the runtime is not benchmarked against raw CUDA")
  return()
endif()

add_executable(bench_runtime runtime.c)
target_link_libraries(bench_runtime PRIVATE hurstle_shared CUDA::cudart)
