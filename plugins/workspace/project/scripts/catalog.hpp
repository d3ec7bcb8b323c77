// The scripts of each folder of a project, read when they are first asked for.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "parts.hpp"
#include "scripts/recipes.hpp"

namespace tenon::project {

/// Whose scripts they are.
enum class Runner : std::uint8_t { package, nx, deno, composer, make, just };

struct ScriptId {
  std::string folder;
  Runner runner = Runner::package;
  std::string name;
  auto operator<=>(const ScriptId&) const = default;
};

class Catalog {
 public:
  /// Both must outlive it.
  Catalog(Tree& tree, const Parts& parts) : tree_(tree), parts_(parts) {}

  const Scripts& scripts(const std::string& folder, Runner runner);
  /// The name of the file that holds them, or "".
  std::string_view file_name(std::string_view folder, Runner runner);
  /// What task runners call the package in `folder`, or "".
  std::string_view package_name(std::string_view folder);

  Tree& tree() { return tree_; }
  const Parts& parts() const { return parts_; }

 private:
  Tree& tree_;
  const Parts& parts_;
  std::map<std::pair<std::string, Runner>, Scripts> known_;
};

}  // namespace tenon::project
