/* The host's side of kernels.cl. */
#include "version.h"

#include <CL/cl.h>
#include <stdlib.h>

static job task;
static size_t cells;
static cl_command_queue queue;
static cl_program program;
static cl_kernel advance;
static cl_mem solid, lattices[2];
static int now;

static void open_version(const job *given)
{
    task = *given;
    cells = (size_t)task.height * task.width;
    cl_device_id device = NULL;
    char *text = project_text("bench/stages/latbol/kernels.cl");
    MUST(clGetContextInfo(task.device, CL_CONTEXT_DEVICES, sizeof(cl_device_id), &device, NULL));
    queue = clCreateCommandQueue(task.device, device, 0, NULL);
    program = clCreateProgramWithSource(task.device, 1, (const char **)&text, NULL, NULL);
    free(text);
    MUST(clBuildProgram(program, 1, &device, "-cl-fast-relaxed-math", NULL, NULL));
    advance = clCreateKernel(program, "advance", NULL);
    solid = clCreateBuffer(task.device, CL_MEM_READ_ONLY, cells, NULL, NULL);
    for (int i = 0; i < 2; i++)
        lattices[i] = clCreateBuffer(task.device, CL_MEM_READ_WRITE, 36 * cells, NULL, NULL);
    MUST(clEnqueueWriteBuffer(queue, solid, CL_TRUE, 0, cells, task.solid, 0, NULL, NULL));
    MUST(clEnqueueWriteBuffer(queue, lattices[now], CL_TRUE, 0, 36 * cells, task.input, 0, NULL,
                              NULL));
    MUST(clSetKernelArg(advance, 0, sizeof(int), &task.height));
    MUST(clSetKernelArg(advance, 1, sizeof(int), &task.width));
    MUST(clSetKernelArg(advance, 2, sizeof(float), &task.omega));
    MUST(clSetKernelArg(advance, 3, sizeof(float), &task.force));
    MUST(clSetKernelArg(advance, 4, sizeof(cl_mem), &solid));
}

static void run(int times)
{
    const size_t plane[] = {task.width, task.height}, group[] = {256, 1};
    for (int i = 0; i < times; i++, now = !now) {
        MUST(clSetKernelArg(advance, 5, sizeof(cl_mem), &lattices[now]));
        MUST(clSetKernelArg(advance, 6, sizeof(cl_mem), &lattices[!now]));
        MUST(clEnqueueNDRangeKernel(queue, advance, 2, NULL, plane, group, 0, NULL, NULL));
    }
    MUST(clFinish(queue));
}

static void close_version(void *result)
{
    MUST(clEnqueueReadBuffer(queue, lattices[now], CL_TRUE, 0, 36 * cells, result, 0, NULL, NULL));
    clReleaseMemObject(solid);
    clReleaseMemObject(lattices[0]);
    clReleaseMemObject(lattices[1]);
    clReleaseKernel(advance);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
}

const version latbol_opencl = {open_version, run, close_version};
