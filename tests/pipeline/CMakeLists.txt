foreach(name pipeline_flow pipeline_stops pipeline_series)
  hurstle_add_test(${name} DEVICES SOURCES counting.c)
endforeach()
