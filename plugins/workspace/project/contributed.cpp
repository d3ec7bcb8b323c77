#include "contributed.hpp"

#include <optional>
#include <utility>

namespace tenon::project {
namespace {

std::optional<std::string> find_marker(const Folder& root, const std::vector<std::string>& markers) {
  for (const auto& marker : markers) {
    const auto path = std::filesystem::path(trim(marker, "/")).lexically_normal();
    if (path.empty() || *path.begin() == "..") continue;
    const auto parent = path.parent_path();
    if (!parent.empty() && !root.has_folder(path.begin()->native())) continue;
    const std::string pattern = path.filename();
    const auto names =
        parent.empty() ? root.matching(pattern) : Folder(root.path() / parent).matching(pattern);
    if (!names.empty()) return parent / names.front();
  }
  return std::nullopt;
}

}  // namespace

Detection apply_detector(const Json& descriptor, const Folder& root,
                         const std::function<Result<Detection>()>& run_handler) {
  const auto title =
      concat("detector '", text_of(descriptor, "name"), "' of module '", text_of(descriptor, "module"), '\'');
  const auto failed = [&](std::string_view cause) {
    return Detection{.evidence = {concat(title, " is left out: ", cause)}};
  };
  const auto rule = decode<DetectorRule>(descriptor);
  if (!rule) return failed(rule.error().message);
  const bool has_handler = is_true(descriptor, "handler");
  if (rule->markers.empty() && !has_handler) return failed("it needs \"markers\" or a handler");
  const auto marker = find_marker(root, rule->markers);
  if (!marker && !rule->markers.empty()) return {};

  auto found = has_handler ? run_handler() : Detection{};
  if (!found) return failed(found.error().message);
  if (marker) found->evidence.insert(found->evidence.begin(), concat(*marker, ": matches ", title));
  if (!rule->stack.empty()) found->stacks.insert(found->stacks.begin(), rule->stack);
  found->commands.insert(found->commands.begin(), rule->commands.begin(), rule->commands.end());
  return std::move(*found);
}

}  // namespace tenon::project
