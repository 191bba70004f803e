file(GLOB sources CONFIGURE_DEPENDS *.c table/*.c)
hurstle_add_objects(hurstle_features ${sources})
