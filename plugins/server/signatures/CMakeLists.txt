find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
tenon_add_shipped_module(signatures LIBRARIES OpenSSL::Crypto)
