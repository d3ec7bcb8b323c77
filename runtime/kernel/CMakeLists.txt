find_path(TENON_SPDLOG_INCLUDE spdlog/spdlog.h REQUIRED)

foreach(name module profile settings)
  set(file ${PROJECT_SOURCE_DIR}/manifests/schemas/${name}.schema.json)
  file(READ ${file} ${name}_schema)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endforeach()
configure_file(published_schemas.hpp.in published_schemas.hpp @ONLY)

tenon_add_layer(kernel tenon_schema tenon_root Boost::headers)
target_include_directories(tenon_kernel PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(tenon_kernel PRIVATE BOOST_DLL_USE_STD_FS
                           PUBLIC TENON_VERSION="${PROJECT_VERSION}" TENON_MODULES_FOLDER="${TENON_MODULES_FOLDER}"
                                  TENON_DATA_FOLDER="${TENON_DATA_FOLDER}" TENON_LIBEXEC_FOLDER="${TENON_LIBEXEC_FOLDER}")

# Two translation units, so that both cores have one.
file(GLOB reading CONFIGURE_DEPENDS catalog/*.cpp settings/*.cpp)
file(GLOB running CONFIGURE_DEPENDS kernel.cpp agents_md/*.cpp boot/*.cpp dispatch/*.cpp)
set_source_files_properties(${reading} PROPERTIES UNITY_GROUP reading)
set_source_files_properties(${running} PROPERTIES UNITY_GROUP running)
set_target_properties(tenon_kernel PROPERTIES UNITY_BUILD_MODE GROUP)

# spdlog and fmt are compiled in: as shared libraries they would be loaded at every start.
set_source_files_properties(log.cpp PROPERTIES COMPILE_DEFINITIONS FMT_HEADER_ONLY)
target_include_directories(tenon_kernel SYSTEM PRIVATE ${TENON_SPDLOG_INCLUDE})
