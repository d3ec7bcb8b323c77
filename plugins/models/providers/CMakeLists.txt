find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)

tenon_add_shipped_module(providers LIBRARIES OpenSSL::Crypto)
target_include_directories(providers PRIVATE .)
