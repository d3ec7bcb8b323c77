// `tenon module build`.
#include "building/build.hpp"
#include "tenon/contracts/builds.hpp"
#include "verbs.hpp"

namespace tenon::authoring {
namespace {

struct BuildInput {
  std::optional<std::string> dir;
  bool test = false;
  static constexpr auto fields = tenon::fields(
      field("dir", &BuildInput::dir, "The module's source folder, or one script; by default this folder")
          .positional()
          .path(),
      field("test", &BuildInput::test, "Run its tests too"));
};

struct Built {
  std::string name;
  std::string folder;
  static constexpr auto fields = tenon::fields(field("name", &Built::name), field("folder", &Built::folder));
};

Result<Built> build_module(const BuildInput& input, Call& call) {
  TENON_TRY(source, named_source(call, input.dir).and_then(Source::open));
  TENON_CHECK(build(call, source, {.test = input.test}));
  return Built{source.name, source.dist};
}

Result<> build_for_host(const builds::Building& wanted, Call& call) {
  TENON_TRY(source, Source::open(wanted.source));
  source.dist = wanted.output;
  return build(call, source);
}

}  // namespace

void add_build_verb(Module& module) {
  module.contribute(std::string(builds::builder_kind), "scripts", build_for_host);
  module.verb("module build", "Build a module into DIR/dist/NAME", build_module)
      .idempotent()
      .render([](const Built& built) { return printable(concat("Built ", built.folder, '\n')); });
}

}  // namespace tenon::authoring
