/* Choosing the device that a test program runs on. */
#ifndef HST_TESTS_DEVICE_H
#define HST_TESTS_DEVICE_H

#include <hurstle.h>

/* Opens argv[1], or the CPU. If the device is missing this prints why and exits as skipped, or as
 * failed if its kind is listed in HURSTLE_TEST_REQUIRE, such as "cuda,opencl". */
hst_device *test_device_open(int argc, char **argv);

#endif
