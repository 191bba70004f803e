hurstle_add_test(large DEVICES SOURCES span.c LIBRARIES test_stage_support)
set_tests_properties(large.cpu large.cuda large.opencl PROPERTIES
  LABELS exhaustive RESOURCE_LOCK memory TIMEOUT 3000)
# PoCL allows a buffer only a part of the memory that hwloc reports. These are mostly untouched.
set_property(TEST large.opencl APPEND PROPERTY
  ENVIRONMENT "HWLOC_SYNTHETIC=numa:1(memory=256GB) core:2 pu:1")
