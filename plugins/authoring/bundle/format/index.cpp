#include "format/index.hpp"

#include <set>

#include "common/names.hpp"
#include "common/version.hpp"
#include "format/platform.hpp"

namespace tenon::bundle {
namespace {

constexpr const char* repack_hint = "Ask its author to pack it again.";

/// The prefix keeps a signature of anything else from passing for a bundle's.
std::string signed_message(std::string_view index_text) {
  return concat("tenon bundle\n", index_text);
}

Result<> check_name_and_version(std::string_view what, std::string_view name, std::string_view version) {
  if (!is_plain_name(name)) {
    return fail(Code::validation, concat("'", one_line(name), "' is no name for a ", what),
                "Use at most 64 lower-case letters, digits, - and _, and start with a letter.");
  }
  if (Version::parse(version)) return {};
  return fail(Code::validation,
              concat("the ", what, " '", name, "': '", one_line(version), "' is no version"),
              "Write three numbers, such as 1.2.0.");
}

Result<> check_files(const Build& build) {
  const auto refuse = [&](const File& file, std::string_view fault, const char* hint = repack_hint) {
    return fail(Code::validation,
                concat("module '", build.name, "': the path '", one_line(file.path), "' ", fault), hint);
  };
  std::set<std::string_view> paths;
  for (const File& file : build.files) {
    if (!stays_inside(file.path)) {
      return refuse(file, "leaves its folder, or is not a plain path",
                    "A path must be relative, in UTF-8, and hold no .. and no control character. It may have "
                    "1,024 bytes, and each name in it 255.");
    }
    if (!paths.insert(file.path).second) return refuse(file, "is listed twice");
    if (!is_sha256(file.sha256)) return refuse(file, "has no SHA-256");
  }
  for (const File& file : build.files) {
    const auto below = paths.lower_bound(file.path + '/');
    if (below != paths.end() && below->starts_with(file.path + '/'))
      return refuse(file, "is a file and a folder");
  }
  if (paths.contains(manifest_name)) return {};
  return fail(Code::validation, concat("module '", build.name, "' has no module.json"), repack_hint);
}

}  // namespace

const File* Build::find(std::string_view path) const {
  const auto found = std::ranges::find(files, path, &File::path);
  return found == files.end() ? nullptr : &*found;
}

Result<std::vector<const Build*>> Index::builds_for(std::string_view platform) const {
  std::vector<const Build*> chosen;
  std::map<std::string_view, std::vector<std::string_view>> others;
  for (const Build& build : modules) {
    if (build.platform == platform || build.platform == any_platform) chosen.push_back(&build);
    others[build.name].emplace_back(build.platform);
  }
  for (const Build* build : chosen) others.erase(build->name);
  if (others.empty()) return chosen;
  const auto& [module, platforms] = *others.begin();
  return fail(Code::unavailable,
              concat("module '", module, "' is for the wrong platform: ", join(platforms, " and "), ", not ",
                     platform),
              concat("Ask its author for a bundle with a build for ", platform, '.'));
}

Result<Signature> Signature::make(const PrivateKey& key, std::string_view index_text) {
  TENON_TRY(made, key.sign(signed_message(index_text)));
  return Signature{key.public_key(), std::move(made)};
}

bool Signature::covers(std::string_view index_text) const {
  return signature_holds(key, signature, signed_message(index_text));
}

std::uint64_t size_limit(const Instance& instance) {
  return instance.setting("bundle.maxUnpackedMiB").get<std::uint64_t>() << 20;
}

Error over_size_limit(std::string_view what, std::uint64_t limit) {
  return {Code::validation, concat(what, " is larger than the limit of ", limit >> 20, " MiB"),
          "If it is meant to be that large, raise the setting bundle.maxUnpackedMiB."};
}

bool stays_inside(std::string_view path) {
  const auto is_step = [](std::string_view step) {
    return !step.empty() && step != "." && step != ".." && step.size() <= 255;
  };
  return path.size() <= 1024 && one_line(path) == path && std::ranges::all_of(split(path, '/'), is_step);
}

Result<> check_index(const Index& index, std::uint64_t limit) {
  if (index.modules.empty()) return fail(Code::validation, "the bundle holds no module", repack_hint);
  std::map<std::string_view, std::vector<const Build*>> earlier;
  std::uint64_t room = limit;
  std::size_t count = 0;
  for (const Build& build : index.modules) {
    TENON_CHECK(check_name_and_version("module", build.name, build.version));
    if (!is_plain_name(build.platform))
      return fail(Code::validation, concat("'", one_line(build.platform), "' is no platform"), repack_hint);
    count += build.files.size();
    if (count > most_files) {
      return fail(Code::validation, concat("the bundle holds more than ", most_files, " files"),
                  "Keep only what the modules need in their folders.");
    }
    TENON_CHECK(check_files(build));
    for (const File& file : build.files) {
      if (file.size > room) return fail(over_size_limit("the unpacked size of the bundle", limit));
      room -= file.size;
    }
    for (const Build* other : earlier[build.name]) {
      const bool overlap = other->platform == build.platform || other->platform == any_platform ||
                           build.platform == any_platform;
      if (!overlap && other->version == build.version) continue;
      return fail(Code::validation,
                  concat("module '", build.name, "' is there twice: ", other->version, " for ",
                         other->platform, " and ", build.version, " for ", build.platform),
                  "A bundle holds one version of a module, with one build for each platform.");
    }
    earlier[build.name].push_back(&build);
  }
  return check_name_and_version("bundle", index.name, index.version);
}

}  // namespace tenon::bundle
