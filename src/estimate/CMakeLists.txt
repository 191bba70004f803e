hurstle_add_objects(hurstle_measure measure.c gpu/launch.c)
hurstle_add_kernels(hurstle_measure_kernels
  memory/memory_rows.cl order/order_rows.cl unitroot/unitroot_rows.cl)
file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(file ${folders})
  get_filename_component(folder ${file} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
