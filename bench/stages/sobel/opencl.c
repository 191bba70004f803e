/* The host's side of kernels.cl. */
#include "version.h"

#include <CL/cl.h>
#include <stdlib.h>

static job task;
static size_t pixels;
static cl_command_queue queue;
static cl_program program;
static cl_kernel grey, edges;
static cl_mem rgb, luma, out;

static void open_version(const job *given)
{
    task = *given;
    pixels = (size_t)task.height * task.width;
    cl_device_id device = NULL;
    char *text = project_text("bench/stages/sobel/kernels.cl");
    MUST(clGetContextInfo(task.device, CL_CONTEXT_DEVICES, sizeof(cl_device_id), &device, NULL));
    queue = clCreateCommandQueue(task.device, device, 0, NULL);
    program = clCreateProgramWithSource(task.device, 1, (const char **)&text, NULL, NULL);
    free(text);
    MUST(clBuildProgram(program, 1, &device, "-cl-mad-enable -cl-denorms-are-zero", NULL, NULL));
    grey = clCreateKernel(program, "grey", NULL);
    edges = clCreateKernel(program, "edges", NULL);
    rgb = clCreateBuffer(task.device, CL_MEM_READ_ONLY, 3 * pixels, NULL, NULL);
    luma = clCreateBuffer(task.device, CL_MEM_READ_WRITE, pixels, NULL, NULL);
    out = clCreateBuffer(task.device, CL_MEM_WRITE_ONLY, pixels, NULL, NULL);
    MUST(clEnqueueWriteBuffer(queue, rgb, CL_TRUE, 0, 3 * pixels, task.input, 0, NULL, NULL));
    MUST(clSetKernelArg(grey, 0, sizeof(cl_mem), &rgb));
    MUST(clSetKernelArg(grey, 1, sizeof(cl_mem), &luma));
    MUST(clSetKernelArg(edges, 0, sizeof(int), &task.height));
    MUST(clSetKernelArg(edges, 1, sizeof(int), &task.width));
    MUST(clSetKernelArg(edges, 2, sizeof(cl_mem), &luma));
    MUST(clSetKernelArg(edges, 3, sizeof(cl_mem), &out));
}

static void run(int times)
{
    const size_t line[] = {pixels / 16}, line_group[] = {256};
    const size_t plane[] = {task.width / 8, task.height / 8}, plane_group[] = {32, 4};
    for (int i = 0; i < times; i++) {
        MUST(clEnqueueNDRangeKernel(queue, grey, 1, NULL, line, line_group, 0, NULL, NULL));
        MUST(clEnqueueNDRangeKernel(queue, edges, 2, NULL, plane, plane_group, 0, NULL, NULL));
    }
    MUST(clFinish(queue));
}

static void close_version(void *result)
{
    MUST(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, pixels, result, 0, NULL, NULL));
    clReleaseMemObject(rgb);
    clReleaseMemObject(luma);
    clReleaseMemObject(out);
    clReleaseKernel(grey);
    clReleaseKernel(edges);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
}

const version sobel_opencl = {open_version, run, close_version};
