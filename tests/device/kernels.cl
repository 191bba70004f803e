/* The conformance suite's kernels, once for each kind of device.
 *   add:     sum[i] = a[i] + SCALE b[i]
 *   place:   each thread of a three-dimensional launch writes its own coordinates
 *   reverse: one block turns `count` values round, through the launch's shared memory */
#ifndef SCALE
#define SCALE 1
#endif
#define PLACE(x, y, z, width, height) \
    out[((z) * (height) + (y)) * (width) + (x)] = (x) + 100 * (y) + 10000 * (z)

#if defined(__CUDACC_RTC__)

extern "C" __global__ void add(float *sum, const float *a, const float *b, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        sum[i] = a[i] + SCALE * b[i];
}

extern "C" __global__ void place(int *out)
{
    PLACE(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
          blockIdx.z * blockDim.z + threadIdx.z, gridDim.x * blockDim.x, gridDim.y * blockDim.y);
}

extern "C" __global__ void reverse(int *values, int count)
{
    extern __shared__ int shared[];
    for (int i = threadIdx.x; i < count; i += blockDim.x)
        shared[i] = values[i];
    __syncthreads();
    for (int i = threadIdx.x; i < count; i += blockDim.x)
        values[i] = shared[count - 1 - i];
}

#elif defined(__OPENCL_VERSION__)

__kernel void add(__global float *sum, __global const float *a, __global const float *b, int count)
{
    int i = get_global_id(0);
    if (i < count)
        sum[i] = a[i] + SCALE * b[i];
}

__kernel void place(__global int *out)
{
    PLACE(get_global_id(0), get_global_id(1), get_global_id(2), get_global_size(0),
          get_global_size(1));
}

__kernel void reverse(__global int *values, int count, __local int *shared)
{
    for (int i = get_local_id(0); i < count; i += get_local_size(0))
        shared[i] = values[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_local_id(0); i < count; i += get_local_size(0))
        values[i] = shared[count - 1 - i];
}

#else

HST_KERNEL(add)
{
    HST_ARGUMENT(0, float *, sum);
    HST_ARGUMENT(1, const float *, a);
    HST_ARGUMENT(2, const float *, b);
    HST_ARGUMENT(3, int, count);
    long first = block->index[0] * block->size[0];
    for (long i = first; i < first + block->size[0] && i < count; i++)
        sum[i] = a[i] + SCALE * b[i];
}

HST_KERNEL(place)
{
    HST_ARGUMENT(0, int *, out);
    const long *size = block->size;
    for (long i = 0; i < size[0] * size[1] * size[2]; i++)
        PLACE(block->index[0] * size[0] + i % size[0],
              block->index[1] * size[1] + i / size[0] % size[1],
              block->index[2] * size[2] + i / size[0] / size[1], block->grid[0] * size[0],
              block->grid[1] * size[1]);
}

HST_KERNEL(reverse)
{
    HST_ARGUMENT(0, int *, values);
    HST_ARGUMENT(1, int, count);
    int *shared = block->shared;
    for (int i = 0; i < count; i++)
        shared[i] = values[i];
    for (int i = 0; i < count; i++)
        values[i] = shared[count - 1 - i];
}

#endif
