find_package(EXPAT REQUIRED)
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
find_package(Threads REQUIRED)

tenon_add_shipped_module(storage LIBRARIES EXPAT::EXPAT OpenSSL::Crypto Threads::Threads)
target_include_directories(storage PRIVATE .)
