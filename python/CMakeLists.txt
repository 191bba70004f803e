# The package. Outside a wheel it is laid out in the build folder's python/, for PYTHONPATH.
find_package(Python 3.11 COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND AND HURSTLE_PYTHON)
  message(FATAL_ERROR "The package needs Python 3.11 or later, with its headers (python3-dev)")
elseif(NOT Python_FOUND)
  message(WARNING "No Python 3.11 with its headers: the package is not tested or benchmarked")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS binding/*.c)
add_library(hurstle_python MODULE ${sources})
target_include_directories(hurstle_python SYSTEM PRIVATE ${Python_INCLUDE_DIRS})
target_compile_definitions(hurstle_python PRIVATE Py_LIMITED_API=0x030B0000)
target_compile_options(hurstle_python PRIVATE -Wno-unused-parameter)
target_link_libraries(hurstle_python PRIVATE hurstle_static)
# Its copy of the library must not mix with a libhurstle.so in the same process.
target_link_options(hurstle_python PRIVATE LINKER:--exclude-libs,ALL)
# binding/footprint.c counts what these allocate.
foreach(name malloc calloc realloc posix_memalign free hst_buffer_create hst_buffer_create_pinned
    hst_buffer_free)
  target_link_options(hurstle_python PRIVATE LINKER:--wrap=${name})
endforeach()
set_target_properties(hurstle_python PROPERTIES
  PREFIX "" OUTPUT_NAME _core SUFFIX .abi3.so LIBRARY_OUTPUT_DIRECTORY hurstle)

if(SKBUILD)
  install(TARGETS hurstle_python DESTINATION hurstle)
  install(TARGETS hurstle DESTINATION ${SKBUILD_SCRIPTS_DIR})
  return()
endif()

file(GLOB_RECURSE links ${CMAKE_CURRENT_BINARY_DIR}/hurstle/*.py)
if(links)
  file(REMOVE ${links})
endif()
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  hurstle/*.py hurstle/*.pyi hurstle/*.c hurstle/py.typed)
foreach(file ${files})
  get_filename_component(folder ${file} DIRECTORY)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${folder})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${CMAKE_CURRENT_BINARY_DIR}/${file} SYMBOLIC)
endforeach()
