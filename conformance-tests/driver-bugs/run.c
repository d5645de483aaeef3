// Runs a reproducer as one group of 64, and fails if any work-item gets what it should not.
//
//   cc run.c -lOpenCL -o run && ./run PLATFORM_NUMBER FILE.cl
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#define ITEMS 64

static void check(cl_int status, const char *step) {
  if (status == CL_SUCCESS) return;
  fprintf(stderr, "%s failed with %d\n", step, status);
  exit(2);
}

int main(int count, char **arguments) {
  static char source[1 << 16], text[1 << 16];
  FILE *file = count == 3 ? fopen(arguments[2], "r") : NULL;
  cl_platform_id platforms[16];
  cl_uint found = 0;
  clGetPlatformIDs(16, platforms, &found);
  if (!file || !fread(source, 1, sizeof source - 1, file) || (cl_uint)atoi(arguments[1]) >= found) {
    fprintf(stderr, "usage: run PLATFORM_NUMBER FILE.cl, with a number below %u\n", found);
    return 2;
  }

  cl_device_id device;
  cl_int status;
  check(clGetDeviceIDs(platforms[atoi(arguments[1])], CL_DEVICE_TYPE_ALL, 1, &device, NULL), "finding a device");
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  check(status, "making a context");
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
  check(status, "making a queue");
  cl_program program = clCreateProgramWithSource(context, 1, &(const char *){source}, NULL, &status);
  if (clBuildProgram(program, 1, &device, "-cl-std=CL3.0", NULL, NULL) != CL_SUCCESS) {
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL);
    fputs(text, stderr);
    return 2;
  }

  // Each work-item gets its id from memory, so that no compiler knows it, and leaves what it got and wanted.
  cl_long pairs[ITEMS][2];
  for (int at = 0; at < ITEMS; at++) pairs[at][0] = pairs[at][1] = at;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof pairs, pairs, &status);
  cl_kernel kernel = clCreateKernel(program, "bug", &status);
  check(clSetKernelArg(kernel, 0, sizeof buffer, &buffer), "passing the buffer");
  size_t size = ITEMS;
  check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, &size, 0, NULL, NULL), "launching");
  check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof pairs, pairs, 0, NULL, NULL), "reading");

  for (int at = 0; at < ITEMS; at++) {
    if (pairs[at][0] == pairs[at][1]) continue;
    printf("work-item %d got %lld, not %lld\n", at, (long long)pairs[at][0], (long long)pairs[at][1]);
    return 1;
  }
  puts("every work-item is right");
}
