tenon_add_layer(cli SMALL tenon_kernel)

# A program that embeds the host links no terminal, since that is a translation unit of its own.
foreach(group . builtin terminal)
  file(GLOB sources CONFIGURE_DEPENDS ${group}/*.cpp)
  string(REPLACE . words group ${group})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
endforeach()
set_target_properties(tenon_cli PROPERTIES UNITY_BUILD_MODE GROUP)
