// A plugin's files, and the module that it becomes.
#include "foreign/plugin.hpp"

#include <set>

#include "common/loose_json.hpp"
#include "common/secret_files.hpp"
#include "common/skill_files.hpp"
#include "common/version.hpp"
#include "format/index.hpp"
#include "store/disk.hpp"
#include "tenon/support/paths.hpp"

namespace tenon::bundle {
namespace {

std::string as_version(std::string_view given) {
  const std::string text(trim(given, "v "));
  for (const char* rest : {"", ".0", ".0.0"}) {
    if (const std::string whole = text + rest; Version::parse(whole)) return whole;
  }
  return "0.0.0";
}

}  // namespace

bool Plugin::holds(const fs::path& path) const {
  std::error_code absent;
  const fs::path named = (folder_ / path).lexically_normal();
  return lies_in(named.native(), folder_.native()) &&
         lies_in(fs::canonical(named, absent).native(), top_.native()) && !absent;
}

Result<std::string> Plugin::text(const fs::path& path) const {
  constexpr std::size_t most_bytes = 4 << 20;
  if (!holds(path)) return fail(Code::not_found, concat(path.native(), " is not in the plugin"));
  return read_text(folder_ / path, most_bytes).map(as_utf8);
}

Result<Json> Plugin::json(const fs::path& path) const {
  return holds(path) ? text(path).and_then(
                           [&](std::string it) { return parse_loose_json(std::move(it), path.native()); })
                     : Json();
}

void Plugin::describe(const Json& manifest) {
  const auto take = [&](std::string& into, const char* key) {
    into = into.empty() ? text_of(manifest, key) : into;
  };
  take(name, "name");
  take(version_, "version");
  take(description_, "description");
}

void Plugin::leave_out(std::string what) {
  if (!has(left_out_, what)) left_out_.push_back(std::move(what));
}

void Plugin::add(const char* kind, const std::string& part_name, Json descriptor) {
  descriptor.update({{"kind", kind}, {"name", part_name}});
  const auto is_namesake = [&](const Json& it) {
    return text_of(it, "kind") == kind && text_of(it, "name") == part_name;
  };
  const auto known = std::ranges::find_if(contributions_, is_namesake);
  if (known == contributions_.end()) return contributions_.push_back(std::move(descriptor));
  if (*known != descriptor) leave_out(concat("a second ", kind, " named '", part_name, "'"));
}

Json Plugin::manifest(std::string_view format, const std::string& module_name) const {
  Json manifest{{"name", module_name},
                {"version", as_version(version_)},
                {"description", utf8_prefix(description_, 1024)},
                {"imported", {{"format", format}, {"leftOut", left_out_}}},
                {"contributions", contributions_}};
  std::set<std::string_view> kinds;
  for (const Json& it : contributions_) kinds.insert(text_of(it, "kind"));
  kinds.erase("agentsMd");
  manifest["permissions"]["kinds"] = kinds;
  return manifest;
}

bool Plugin::collect(const fs::path& path, std::map<std::string, fs::path>& files, std::uint64_t& room,
                     int links) {
  constexpr int most_links_in_a_row = 2;
  std::error_code fault;
  const fs::path place = folder_ / path;
  const bool is_link = fs::is_symlink(place, fault);
  const fs::path real = fs::canonical(place, fault);
  if (has(std::array{".git", "__pycache__", ".DS_Store"}, path.filename().native()) || path == manifest_name)
    return true;
  if (fault || !lies_in(real.native(), top_.native()) ||
      contains(real.lexically_relative(top_).native() + '/', ".git/")) {
    leave_out(concat("the link ", path.native(), ", which leads out of the plugin"));
  } else if (fs::is_directory(real, fault)) {
    const bool loops =
        is_link && (links == most_links_in_a_row ||
                    lies_in(fs::canonical(place.parent_path(), fault).native(), real.native()));
    for (const std::string& entry : loops ? std::vector<std::string>() : names_in(real)) {
      if (!collect(path / entry, files, room, links + (is_link ? 1 : 0))) return false;
    }
  } else if (secret_form_of(path.native()) == SecretForm::variables ||
             secret_form_of(real.native()) == SecretForm::variables) {
    leave_out(concat("the file ", path.native(), ", which may hold secrets"));
  } else if (fs::is_regular_file(real, fault) && stays_inside(path.native()) &&
             files.emplace(path, real).second) {
    const auto size = fs::file_size(real, fault);
    if (size > room || files.size() >= most_files) return false;
    room -= size;
  }
  return true;
}

std::map<std::string, fs::path> Plugin::files(std::uint64_t most_bytes) {
  std::map<std::string, fs::path> files;
  auto room = most_bytes;
  const auto runs = [](const Json& it) { return it.contains("command"); };
  if (collect("", files, room) || std::ranges::any_of(contributions_, runs)) return files;
  // It lies at the top of a large repository, which has another purpose.
  leave_out("all files outside its skills, since they are too many");
  files.clear();
  room = most_bytes;
  for (const Json& it : contributions_) {
    if (it.contains("folder") &&
        !collect(text_of(it, "folder") == "." ? "" : text_of(it, "folder"), files, room))
      break;
  }
  return files;
}

}  // namespace tenon::bundle
