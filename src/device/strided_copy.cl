/* Copies between two views of one shape, for CUDA and OpenCL. ELEMENT is a type of the right size.
 * Neighbouring threads take neighbours along the last axis. */
#ifdef __OPENCL_VERSION__
#define KERNEL __kernel
#define GLOBAL __global
#define THREAD ((long)get_global_id(0))
#define THREADS ((long)get_global_size(0))
#else
#define KERNEL extern "C" __global__
#define GLOBAL
#define THREAD ((long)blockIdx.x * blockDim.x + threadIdx.x)
#define THREADS ((long)gridDim.x * blockDim.x)
#endif

/* As copy.c has it. Offsets are in bytes and strides in elements. */
typedef struct {
    long count;
    long to_offset;
    long from_offset;
    long shape[8];
    long to_strides[8];
    long from_strides[8];
} layout;

KERNEL void strided_copy(GLOBAL char *to, GLOBAL const char *from, layout view)
{
    GLOBAL ELEMENT *target = (GLOBAL ELEMENT *)(to + view.to_offset);
    GLOBAL const ELEMENT *source = (GLOBAL const ELEMENT *)(from + view.from_offset);
    for (long i = THREAD; i < view.count; i += THREADS) {
        long rest = i;
        long to_index = 0;
        long from_index = 0;
#pragma unroll
        for (int axis = RANK - 1; axis > 0; axis--) {
            long outer = rest / view.shape[axis];
            long index = rest - outer * view.shape[axis];
            to_index += index * view.to_strides[axis];
            from_index += index * view.from_strides[axis];
            rest = outer;
        }
        target[to_index + rest * view.to_strides[0]] =
            source[from_index + rest * view.from_strides[0]];
    }
}
