# The English name of each language code, from the iso-codes package.
find_file(TENON_ISO_639 iso-codes/json/iso_639-2.json PATH_SUFFIXES share PATHS /usr /usr/local REQUIRED)
file(READ ${TENON_ISO_639} languages)
string(REPLACE ";" "," languages "${languages}")
string(REGEX MATCHALL "\"alpha_2\": \"[a-z]+\"[^}]*\"name\": \"[^\"]+\"" languages "${languages}")
list(TRANSFORM languages REPLACE "\"alpha_2\": \"([a-z]+)\".*\"name\": \"([^\",(]+).*" "\\1\\2")
list(JOIN languages "|" languages)
file(CONFIGURE OUTPUT language_names.hpp CONTENT "#define TENON_LANGUAGE_NAMES \"${languages}\"\n")

tenon_add_shipped_module(agent)
target_include_directories(agent PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
