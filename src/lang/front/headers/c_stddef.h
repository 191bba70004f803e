/* <stddef.h> as Stage C has it. */
typedef unsigned long size_t;
typedef long ptrdiff_t;
