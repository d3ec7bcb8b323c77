// From a source folder to dist/NAME.
#pragma once

#include "building/source.hpp"
#include "building/step.hpp"

namespace tenon::authoring {

struct BuildOptions {
  /// Runs the module's tests too, and counts their failure as the build's.
  bool test = false;
};

/// A failure leaves dist as it was.
Result<> build(Call& call, const Source& source, BuildOptions options = {});

/// Whether dist was built from the sources as they are now.
bool is_up_to_date(const Source& source);

/// Each returns the folder of the finished module, within source.work().
Result<fs::path> build_with_cmake(Call& call, const Source& source, BuildOptions options);
Result<fs::path> build_with_cargo(Call& call, const Source& source, BuildOptions options);
/// This one, within `scratch`.
Result<fs::path> build_script(Call& call, const Source& source, const fs::path& scratch);
/// Runs those in its folder `tests` against `built`.
/// Without its arguments. The SDKs' test hosts read its environment.
Step test_step(const Call& call, const Source& source, const fs::path& built);
Result<> test_script(Call& call, const Source& source, const fs::path& built);
/// Does for a `library` that something else has built, or for none, what tenon_add_module() does.
Result<fs::path> assemble(Call& call, const Source& source, const std::optional<fs::path>& library);

}  // namespace tenon::authoring
