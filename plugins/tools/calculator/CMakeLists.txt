find_library(TENON_GMP_LIBRARY gmp REQUIRED)
find_library(TENON_MPFR_LIBRARY mpfr REQUIRED)
tenon_add_shipped_module(calculator LIBRARIES ${TENON_MPFR_LIBRARY} ${TENON_GMP_LIBRARY})
