// Catch2 2.13 brings no library with a main().
#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>
