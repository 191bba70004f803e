# CTest reads this first, so every test inherits it. PoCL then compiles a kernel once for all sizes
# of block, and does not vectorise it, which more than halves the time of most OpenCL tests.
set(ENV{POCL_WORK_GROUP_SPECIALIZATION} 0)
set(ENV{POCL_WORK_GROUP_METHOD} loops)
