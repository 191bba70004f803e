hurstle_add_objects(hurstle_device
  allocator.c array.c buffer.c builtin.c cache.c cacheable.c capture.c copy.c device.c event.c
  host_copy.c launch.c module.c stream.c timeline.c
  cpu/device.c cpu/level.c cpu/module.c cpu/pool.c cpu/stream.c
  cuda/device.c cuda/driver.c cuda/image.c cuda/memory.c cuda/module.c cuda/nvrtc.c cuda/stream.c
  opencl/device.c opencl/downloads.c opencl/driver.c opencl/memory.c opencl/module.c
  opencl/stream.c)
hurstle_add_kernels(hurstle_device_kernels strided_copy.cl cpu/cpu_prelude.h)
