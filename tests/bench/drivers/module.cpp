// The benchmarks copy this library, and change MMMM in each copy to give it names of its own.
#include <tenon/tenon.hpp>

namespace {

struct Edit {
  std::string before;
  std::string after;
  bool all = false;
  static constexpr auto fields =
      tenon::fields(tenon::field("old", &Edit::before, "The text to find").not_empty(),
                    tenon::field("new", &Edit::after, "Its replacement"), tenon::field("all", &Edit::all));
};

struct Edits {
  std::string path;
  std::vector<Edit> edits;
  static constexpr auto fields = tenon::fields(tenon::field("path", &Edits::path, "The file").positional(),
                                               tenon::field("edits", &Edits::edits).not_empty());
};

tenon::Result<std::size_t> count(const Edits& input, tenon::Call& /*call*/) {
  return input.edits.size();
}

struct Greet {
  std::string name;
  static constexpr auto fields = tenon::fields(tenon::field("name", &Greet::name).positional());
};

tenon::Result<std::string> greet(const Greet& input, tenon::Call& /*call*/) {
  return "Hello, " + input.name + "!";
}

// An array, so that the name lies in the library's bytes rather than in instructions.
const volatile char marked_name[] = "benchMMMM";  // NOLINT(modernize-avoid-c-arrays)

}  // namespace

TENON_MODULE(module) {
  std::string name;
  for (const char letter : marked_name) name += letter;
  name.pop_back();
  module.action(name + " count", "Count the edits", count).read_only().audience(tenon::Audience::all);
  // The copies stand for usual modules, which this verb would make larger.
  if (name.ends_with('M'))
    module.verb(name + " hello", "Greet someone", greet).read_only().audience(tenon::Audience::all);
  module.fragment("Edits", 50, "Count edits before making them.");
}
