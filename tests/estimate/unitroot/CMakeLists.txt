# The values are compared with statsmodels' in tests/cli/test_unitroot.py.
hurstle_add_test(unitroot DEVICES SOURCES ../walks.c)
