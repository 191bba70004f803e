/* <assert.h> as Stage C has it. */
#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition) HST_ASSERT(condition)
#endif
#define static_assert _Static_assert
