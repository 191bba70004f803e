/* With the linker's --wrap=NAME, calls to NAME reach __wrap_NAME, and __real_NAME is the original.
 * CMakeLists.txt finds the names to wrap by looking for this macro. */
#ifndef HST_TESTS_WRAP_H
#define HST_TESTS_WRAP_H

#define WRAP(result, name, ...)        \
    result __real_##name(__VA_ARGS__); \
    result __wrap_##name(__VA_ARGS__); \
    result __wrap_##name(__VA_ARGS__)

#endif
