# Only the test builds it, so that nothing else needs Rust.
if(HURSTLE_TESTS AND NOT HURSTLE_SANITIZE)
  add_test(NAME rust_example COMMAND sh -c
    "rustc --version || exit 77; rustc -D warnings -O \"$0\" -L \"$1\" -o fgn && LD_LIBRARY_PATH=\"$1\" ./fgn"
    ${CMAKE_CURRENT_SOURCE_DIR}/fgn.rs $<TARGET_FILE_DIR:hurstle_shared>)
  set_tests_properties(rust_example PROPERTIES SKIP_RETURN_CODE 77
    PASS_REGULAR_EXPRESSION "correlation 0.32, in theory 0.32"
    ENVIRONMENT HURSTLE_CACHE=${PROJECT_BINARY_DIR}/test-cache)
endif()
