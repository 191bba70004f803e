# The cache that `make fuzz` starts its build from.
set(CMAKE_C_COMPILER clang CACHE STRING "")
set(CMAKE_BUILD_TYPE Fuzz CACHE STRING "")
set(CMAKE_C_FLAGS_FUZZ "-O1 -ffunction-sections -fdata-sections" CACHE STRING "")
set(HURSTLE_TESTS ON CACHE BOOL "")
set(HURSTLE_SANITIZE address,undefined,fuzzer-no-link CACHE STRING "")
