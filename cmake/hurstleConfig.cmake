# find_package(hurstle) gives the targets hurstle::hurstle, hurstle::static and hurstle::command, and
# the function hurstle_add_stages.

include(CMakeFindDependencyMacro)
find_dependency(Threads)

include(${CMAKE_CURRENT_LIST_DIR}/hurstleTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/Stages.cmake)
