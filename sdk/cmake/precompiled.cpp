// The SDK's own code, for a build that compiles it once. See tenon/linkage.hpp.
#include <tenon/impl/all.ipp>
