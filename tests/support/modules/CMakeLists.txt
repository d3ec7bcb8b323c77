# Each folder here with a module.json is a module for tests, built into tests/modules of the build tree.
# Its target is fixture_NAME_manifest.
file(GLOB manifests CONFIGURE_DEPENDS */module.json)
foreach(manifest IN LISTS manifests)
  cmake_path(GET manifest PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.c)
  tenon_add_module(fixture_${name} MANIFEST ${manifest} SOURCES ${sources}
                   OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/modules/${name})
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  if(name STREQUAL "tally")
    # A benchmark uses it.
    tenon_precompile(fixture_${name})
  elseif(sources)
    tenon_precompile(fixture_${name} UNOPTIMISED)
  endif()
endforeach()
