#include "sources/opening.hpp"

#include "common/script_sources.hpp"
#include "common/skill_files.hpp"
#include "foreign/plugin.hpp"
#include "format/folder.hpp"
#include "format/platform.hpp"
#include "sources/download.hpp"
#include "sources/git.hpp"
#include "sources/marketplace.hpp"
#include "sources/zip.hpp"
#include "tenon/support/paths.hpp"
#include "tenon/support/process.hpp"

namespace tenon::bundle {
namespace {

Result<Gathered> gather_plugin(const Call& call, ReadPlugin read) {
  const auto limit = size_limit(call.instance());
  const auto files = read.plugin.files(limit);
  std::string name = skills::as_slug(read.plugin.name.substr(0, 56));
  if (name.empty() || name.front() < 'a') name = name.empty() ? "plugin" : "plugin-" + name;
  const auto shipped = call.instance().host_folder("prefix") / TENON_MODULES_FOLDER / name;
  const bool is_taken = name == "host" || name.starts_with("tenon-") || ::access(shipped.c_str(), F_OK) == 0;
  std::string text = dump(read.plugin.manifest(read.format, is_taken ? "plugin-" + name : name), 2) + '\n';
  TENON_TRY(manifest, Manifest::parse(text, "its manifest"));
  Gathered gathered{manifest, {manifest.name, manifest.version, std::string(any_platform)}, {}, name};
  const auto add = [&](const std::string& path, std::string content, bool executable) {
    const File& file =
        gathered.build.files.emplace_back(File{path, content.size(), sha256_hex(content), executable});
    gathered.contents[gathered.build.entry(file)] = std::move(content);
  };
  add(manifest_name, std::move(text), false);
  for (const auto& [path, real] : files) {
    TENON_CHECK(call.proceed());
    std::error_code ignored;
    if (fs::file_size(real, ignored) > limit) return fail(over_size_limit(one_line(path), limit));
    TENON_TRY(content, read_file(real, limit));
    add(path, std::move(content),
        (fs::status(real, ignored).permissions() & fs::perms::owner_exec) != fs::perms::none);
  }
  return gathered;
}

Result<Gathered> gather_own(const Call& call, const fs::path& folder, bool may_build) {
  if (!may_build) {
    return fail(
        Code::forbidden, "it is unsigned",
        "Ask its author for a signed bundle, or add --allow-unsigned if you trust where it came from.");
  }
  auto room = size_limit(call.instance());
  return gather_module(call, folder, "", room);
}

/// The same files give the same bundle, so its hash pins them.
Result<std::unique_ptr<Reader>> open_folder(const Call& call, const fs::path& folder, const fs::path& top,
                                            const Json& entry, const std::string& shown, bool may_build) {
  auto gathered = (is_script_file(folder) ? std::optional<ReadPlugin>() : read_plugin(folder, top, entry))
                      .and_then([&](std::optional<ReadPlugin> it) {
                        return it ? gather_plugin(call, std::move(*it)) : gather_own(call, folder, may_build);
                      });
  if (!gathered)
    return fail(gathered.error().code, concat(shown, ": ", gathered.error().message), gathered.error().hint);
  const Index index{
      gathered->bundle_name.value_or(gathered->build.name), gathered->build.version, {gathered->build}};
  TENON_CHECK(check_index(index, size_limit(call.instance())));
  TENON_TRY(file, archive_of(index, document_text(index), gathered->contents, {}).and_then(memory_file));
  return Reader::open(call, std::move(file), shown);
}

Result<std::unique_ptr<Reader>> open_file(const Call& call, Descriptor file, const Json& entry,
                                          const std::string& shown, bool may_build) {
  if (!is_zip(file)) return Reader::open(call, std::move(file), shown);
  TENON_CHECK(make_folders(call.instance().cache_folder()));
  const fs::path work = fs::canonical(call.instance().cache_folder()) / concat("unzipped-", random_token());
  fs::path folder = work / skills::skill_name(fs::path(shown).stem().native(), "plugin");
  auto reader = unzip(file, folder, size_limit(call.instance())).and_then([&] {
    // Most archives have one folder at their top.
    if (const auto names = names_in(folder);
        names.size() == 1 && fs::is_directory(folder / names[0]) && names[0] != "skills")
      folder /= names[0];
    return open_folder(call, folder, work, entry, shown, may_build);
  });
  remove_tree(work);
  return reader;
}

Result<std::unique_ptr<Reader>> open_reader(Call& call, Origin& origin, const fs::path& base,
                                            bool may_build) {
  const Json entry = origin.entry.value_or(Json());
  std::error_code fault;
  if (const auto place = GitPlace::parse(origin.source, base)) {
    TENON_TRY(checkout, check_out(call, *place, origin.commit));
    origin.commit = checkout.commit;
    const std::string shown = one_line(recorded_source(origin.source, base));
    const fs::path path = fs::canonical(checkout.top / place->folder, fault);
    if (fault || !lies_in(path.native(), checkout.top.native()))
      return fail(Code::not_found, concat(shown, ": the repository has no '", one_line(place->folder), "'"),
                  "Check the folder and the ref.");
    if (fs::is_directory(path, fault)) return open_folder(call, path, checkout.top, entry, shown, may_build);
    return open_file(call, Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC)), entry, shown, may_build);
  }
  if (is_url(origin.source)) {
    TENON_TRY(file, download(call, origin.source));
    return open_file(call, std::move(file), entry, shown_url(origin.source), may_build);
  }
  const fs::path path = base / origin.source;
  if (fs::is_directory(path, fault) || is_script_file(path) || path.filename() == "SKILL.md") {
    const fs::path folder = fs::canonical(path.filename() == "SKILL.md" ? path.parent_path() : path, fault);
    return open_folder(call, folder, top_around(folder), entry, folder, may_build);
  }
  Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  return file && is_zip(file) ? open_file(call, std::move(file), entry, path, may_build)
                              : Reader::open(call, path);
}

}  // namespace

Result<Opened> open_origin(Call& call, Origin origin, const fs::path& base, bool may_build) {
  TENON_TRY(reader, open_reader(call, origin, base, may_build));
  origin.source = recorded_source(origin.source, base);
  return Opened{std::move(reader), std::move(origin)};
}

Result<Opened> open_source(Call& call, const std::string& typed, const fs::path& base, bool may_build) {
  std::error_code absent;
  const auto at = typed.rfind('@');
  if (at == std::string::npos || typed.find_first_of("/:") != std::string::npos ||
      fs::exists(base / typed, absent))
    return open_origin(call, {typed}, base, may_build);
  TENON_TRY(offer, find_offer(call, typed.substr(0, at), typed.substr(at + 1)));
  return open_offer(call, offer, may_build);
}

}  // namespace tenon::bundle
