tenon_add_shipped_module(api LIBRARIES tenon_digest)
target_compile_definitions(api PRIVATE TENON_VERSION="${PROJECT_VERSION}")
