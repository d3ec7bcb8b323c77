find_package(nlohmann_json 3.11 REQUIRED GLOBAL)
find_package(tl-expected REQUIRED GLOBAL)

# cmake/TenonConfig.cmake gives the same two targets to those who build against an installed Tenon.
add_library(tenon_abi INTERFACE)
add_library(Tenon::abi ALIAS tenon_abi)
target_include_directories(tenon_abi INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/include)

add_library(tenon_sdk INTERFACE)
add_library(Tenon::sdk ALIAS tenon_sdk)
target_link_libraries(tenon_sdk INTERFACE tenon_abi nlohmann_json::nlohmann_json tl::expected)
target_compile_features(tenon_sdk INTERFACE cxx_std_20)

# What only Tenon's own code shares, as "common/NAME.hpp". It is not installed.
add_library(tenon_common INTERFACE)
target_include_directories(tenon_common INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tenon_common INTERFACE tenon_abi)

include(cmake/TenonModule.cmake)
if(NOT TENON_BUILD_HOST)
  return()
endif()

add_subdirectory(common/seccomp)

# For common/digest.hpp. A module takes some 20 KB from the archive, where the shared library costs a millisecond.
find_library(TENON_LIBCRYPTO NAMES libcrypto.a crypto REQUIRED)
add_library(tenon_digest INTERFACE)
target_link_libraries(tenon_digest INTERFACE ${TENON_LIBCRYPTO})

tenon_ship_folder(tenon_headers include include)
tenon_ship_folder(tenon_package cmake ${TENON_PACKAGE_FOLDER})
tenon_ship_folder(tenon_templates templates ${TENON_DATA_FOLDER}/templates)
add_custom_target(tenon_sdk_files)
add_dependencies(tenon_sdk_files tenon_headers tenon_package tenon_templates)
foreach(language python node rust)
  tenon_ship_folder(tenon_sdk_${language} ${language} ${TENON_DATA_FOLDER}/sdk/${language})
  add_dependencies(tenon_sdk_files tenon_sdk_${language})
endforeach()

include(CMakePackageConfigHelpers)
set(version_file ${PROJECT_BINARY_DIR}/${TENON_PACKAGE_FOLDER}/TenonConfigVersion.cmake)
write_basic_package_version_file(${version_file} COMPATIBILITY AnyNewerVersion)
install(FILES ${version_file} DESTINATION ${TENON_PACKAGE_FOLDER})
tenon_ship_configured(${PROJECT_SOURCE_DIR}/tools/cmake/tenon.pc.in lib/pkgconfig/tenon.pc)
install(DIRECTORY examples conformance DESTINATION ${TENON_DATA_FOLDER})

# For common/front_matter.hpp. The host's yaml-cpp would not do: Debian's archive cannot be part of a module, and what
# its shared library throws cannot be caught in one that has its own libstdc++.
find_library(TENON_LIBYAML NAMES libyaml.a yaml REQUIRED)
add_library(tenon_yaml INTERFACE)
target_link_libraries(tenon_yaml INTERFACE ${TENON_LIBYAML})
