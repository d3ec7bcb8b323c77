find_package(LibArchive REQUIRED)
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
find_package(ZLIB REQUIRED)

tenon_add_shipped_module(bundle LIBRARIES LibArchive::LibArchive OpenSSL::Crypto ZLIB::ZLIB tenon_yaml)
target_include_directories(bundle PRIVATE .)
target_compile_definitions(bundle PRIVATE TENON_MODULES_FOLDER="${TENON_MODULES_FOLDER}"
                           TENON_DATA_FOLDER="${TENON_DATA_FOLDER}")
add_dependencies(bundle http_manifest)
