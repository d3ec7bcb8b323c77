// The SDK needs no library: each header includes the bodies of its functions from impl/. A build that
// defines TENON_COMPILED_SDK compiles impl/all.ipp once instead, which halves the time for a small module.
#pragma once

#ifdef TENON_COMPILED_SDK
#define TENON_INLINE
#else
#define TENON_INLINE inline
#endif

// After a parameter that the result points into. Clang then warns where that is a temporary.
#ifdef __clang__
#define TENON_BORROWED [[clang::lifetimebound]]
#else
#define TENON_BORROWED
#endif
