/* The calling convention of a CPU module. The library includes this file, and also compiles its
 * text ahead of each module's source. A kernel is called once for each block of the grid:
 *
 *     HST_KERNEL(scale)
 *     {
 *         HST_ARGUMENT(0, float *, values);
 *         HST_ARGUMENT(1, float, factor);
 *         for (long i = 0; i < block->size[0]; i++)
 *             values[block->index[0] * block->size[0] + i] *= factor;
 *     }
 *
 * It includes nothing, so that the source may set feature macros. */
#ifndef HST_DEVICE_CPU_PRELUDE_H
#define HST_DEVICE_CPU_PRELUDE_H

/* A stage asks for this, in case the compiler is a script that adds options of its own. */
#if defined(HST_NEEDS_IEEE) &&                                                     \
    (defined(__FAST_MATH__) || __FINITE_MATH_ONLY__ || __FLT_EVAL_METHOD__ % 16 || \
     (defined(__GCC_IEC_559) && __GCC_IEC_559 == 0))
#error "the C compiler's arithmetic is not IEEE's, which checks and proofs assume"
#endif

typedef struct hst_cpu_value {
    const void *data;
    unsigned long size;
} hst_cpu_value;

typedef struct hst_cpu_block {
    long index[3]; /* of this block in the grid */
    long grid[3];
    long size[3]; /* the launch's threads in a block, which the kernel loops over */
    void *shared; /* the launch's shared bytes, aligned to 64 and not cleared */

    const hst_cpu_value *arguments;
    long argument_count;
    long refused;               /* the position of an argument that did not fit, or -1 */
    unsigned long refused_size; /* the size that it should have had */
} hst_cpu_block;

#define HST_KERNEL_PREFIX "hst_kernel_"

#define HST_KERNEL(name)                                                                 \
    __attribute__((visibility("default"))) void hst_kernel_##name(hst_cpu_block *block); \
    void hst_kernel_##name(hst_cpu_block *block)

/* Declares `name` with an argument's value, or returns if it is missing or of another size. */
#define HST_ARGUMENT(position, type, name)                                                        \
    if ((position) >= block->argument_count || block->arguments[position].size != sizeof(type)) { \
        block->refused = (position);                                                              \
        block->refused_size = sizeof(type);                                                       \
        return;                                                                                   \
    }                                                                                             \
    __typeof__(type)(name) = *(const __typeof__(type) *)block->arguments[position].data

#endif
