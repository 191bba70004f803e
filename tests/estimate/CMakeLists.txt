hurstle_add_test(plans DEVICES SOURCES walks.c)
hurstle_add_test(agreement DEVICES SOURCES agreement.c walks.c)

# Oclgrind preloads itself, which a sanitizer does not allow, and exits with 0 whatever it finds. It
# lacks some of what the optimiser leaves in these kernels.
add_executable(test_teams test_teams.c agreement.c walks.c)
target_link_libraries(test_teams PRIVATE hurstle_test_support)
find_program(OCLGRIND oclgrind)
if(OCLGRIND AND NOT HURSTLE_SANITIZE)
  add_test(NAME teams.oclgrind COMMAND ${OCLGRIND} --build-options "-Dalways_inline=noinline -cl-opt-disable"
    --data-races $<TARGET_FILE:test_teams> opencl)
  set_tests_properties(teams.oclgrind PROPERTIES TIMEOUT 1200 LABELS long
    FAIL_REGULAR_EXPRESSION "Invalid (read|write)|data race|divergence|error detected"
    ENVIRONMENT "HURSTLE_CACHE=${PROJECT_BINARY_DIR}/test-cache;HURSTLE_EXACT_BUFFERS=1")
endif()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(file ${folders})
  get_filename_component(folder ${file} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
