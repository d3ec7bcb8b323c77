// The SDK's own code, for a build that compiles it once. See tenon/linkage.hpp.
#if defined(TENON_LINKS_SHIPPED_SDK)
#include "shipped_sdk.hpp"
#endif

// The linker takes from the shipped archive only what is not defined here.
#ifndef TENON_SHIPPED_SDK_FITS
#include <tenon/impl/all.ipp>
#endif
