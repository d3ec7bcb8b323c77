#include "sources/marketplace.hpp"

#include <ranges>

#include "common/loose_json.hpp"
#include "common/requirements.hpp"
#include "common/version.hpp"
#include "sources/download.hpp"
#include "sources/git.hpp"
#include "tenon/support/paths.hpp"

namespace tenon::bundle {
namespace {

constexpr std::array marketplace_files{".claude-plugin/marketplace.json", ".agents/plugins/marketplace.json",
                                       ".github/plugin/marketplace.json", ".cursor-plugin/marketplace.json",
                                       own_marketplace_file};

fs::path sources_file(const Instance& instance) {
  return instance.host_folder("settings") / "bundle-sources.json";
}

/// Gives the origin of a path within the source.
using Within = std::function<Origin(const std::string& path)>;

Result<Origin> origin_in(const Json& entry, std::string_view plugin_root, const Within& within) {
  const Json& source = member(entry, "source");
  const auto kind = text_of(source, "source", text_of(source, "type"));
  std::string url(kind == "github" ? concat("https://github.com/", text_of(source, "repo"), ".git")
                                   : std::string(text_of(source, "url")));
  if (url.empty() && (source.is_string() || source.contains("path"))) {
    const fs::path given =
        source.is_string() ? source.get<std::string>() : std::string(text_of(source, "path"));
    const fs::path path =
        ((given.native().starts_with("./") ? "" : plugin_root) / given / "").lexically_normal().parent_path();
    if (path.is_absolute() || path.native().starts_with(".."))
      return fail(Code::forbidden, "its path leaves the source");
    return within(path == "." ? "" : path.native());
  }
  if (url.empty())
    return fail(Code::unavailable, concat("it comes from ", one_line(kind), ", where Tenon gets no plugins"));
  if (!is_url(url) && std::ranges::count(url, '/') == 1 && !url.starts_with('.'))
    url = concat("https://github.com/", url, ".git");
  // A list from elsewhere must not have the user's own files installed.
  if (const auto own = within("").source;
      (!is_url(url) || url.starts_with("file:")) && is_url(own) && !own.starts_with("file:"))
    return fail(Code::forbidden, "it names a path on this machine");
  if (kind == "bundle" || kind == "archive") return Origin{url};
  const auto commit = text_of(source, "sha");
  return Origin{
      GitPlace{url, std::string(text_of(source, "ref")), std::string(text_of(source, "path"))}.text(),
      commit.empty() ? std::nullopt : std::optional<std::string>(commit)};
}

Marketplace marketplace_in(const Json& document, const std::string& source, const Within& within) {
  Marketplace listed{std::string(text_of(document, "name"))};
  for (const Json& entry : items_of(member(document, "plugins"))) {
    Offer offer{std::string(text_of(entry, "name")),
                source,
                std::string(text_of(entry, "version")),
                std::string(text_of(entry, "description")),
                origin_in(entry, text_of(member(document, "metadata"), "pluginRoot"), within),
                std::string(text_of(entry, "sha256")),
                member_as<std::vector<std::string>>(entry, "modules")};
    if (offer.origin) offer.origin->listed_as = concat(offer.name, '@', source);
    // Only what goes into the module, so that a new category or a longer text is no new bundle.
    for (const char* key : {"name", "version", "skills", "commands", "agents", "hooks", "mcpServers",
                            "lspServers", "userConfig"}) {
      if (offer.origin && offer.sha256.empty() && entry.contains(key))
        (offer.origin->entry = offer.origin->entry.value_or(Json())).value()[key] = entry[key];
    }
    if (!offer.name.empty()) listed.offers.push_back(std::move(offer));
  }
  return listed;
}

/// It gives the file's path from `top`. A folder that has both is read as Claude Code would, and Tenon's is
/// added.
std::vector<fs::path> files_in(const fs::path& top) {
  std::vector<fs::path> found;
  std::error_code absent;
  for (const char* name : marketplace_files) {
    if (lies_in(fs::canonical(top / name, absent).native(), top.native()) &&
        (found.empty() || name == marketplace_files.back()))
      found.push_back(top / name);
  }
  return found;
}

/// Relative paths start at the repository's top, also where the file is in a folder of its vendor's.
std::string top_of(std::string_view file) {
  for (const std::string_view name : marketplace_files) {
    if (file.ends_with(concat('/', name))) return std::string(file.substr(0, file.size() - name.size() - 1));
  }
  return std::string(file.substr(0, file.rfind('/')));
}

Result<Marketplace> read_files(const std::vector<fs::path>& files, const Source& source,
                               const Within& within) {
  if (files.empty()) {
    return fail(Code::not_found, concat(one_line(source.location), " has no marketplace.json"),
                "To install a single plugin, give it to `tenon bundle install`.");
  }
  Marketplace all;
  for (const fs::path& file : files) {
    TENON_TRY(document, read_text(file).and_then([&](std::string it) {
      return parse_loose_json(std::move(it), file.filename().native());
    }));
    if (!member(document, "plugins").is_array())
      return fail(Code::validation, concat(one_line(source.location), " has no list of plugins"),
                  "Name a marketplace.json, or where one is.");
    Marketplace one = marketplace_in(document, source.name, within);
    all.name = all.name.empty() ? one.name : all.name;
    std::ranges::move(one.offers, std::back_inserter(all.offers));
  }
  return all;
}

bool is_older(const Offer& one, const Offer& other) {
  return Version::parse(one.version) < Version::parse(other.version);
}

}  // namespace

Result<Sources> Sources::read(const Instance& instance) {
  auto known = read_document<Sources>(sources_file(instance), "Correct that file, or remove it.");
  return known || known.error().code != Code::not_found ? known : Sources();
}

Result<> Sources::write(const Instance& instance) const {
  return replace_file(sources_file(instance), document_text(*this), {.mode = 0600});
}

Result<Marketplace> read_marketplace(Call& call, const Source& source) {
  std::error_code absent;
  if (const auto place = GitPlace::parse(source.location, "/")) {
    TENON_TRY(checkout, check_out(call, *place, std::nullopt));
    return read_files(files_in(fs::weakly_canonical(checkout.top / place->folder, absent)), source,
                      [&](const std::string& path) {
                        return Origin{
                            GitPlace{place->repository, place->ref,
                                     std::string(trim((fs::path(place->folder) / path).native(), "/"))}
                                .text(),
                            checkout.commit};
                      });
  }
  if (is_url(source.location)) {
    const bool names_file = contains(source.location, ".json");
    const std::string url =
        names_file ? source.location : concat(trim(source.location, "/"), '/', own_marketplace_file);
    TENON_TRY(file, download(call, url));
    return read_files({concat("/proc/self/fd/", file.get())}, source, [&](const std::string& path) {
      return Origin{concat(top_of(url.substr(0, url.find('?'))), '/', path)};
    });
  }
  const bool is_folder = fs::is_directory(source.location, absent);
  const fs::path top = is_folder ? source.location : top_of(source.location);
  return read_files(is_folder ? files_in(top) : std::vector<fs::path>{source.location}, source,
                    [&](const std::string& path) { return Origin{top / path}; });
}

Result<Offer> find_offer(Call& call, const std::string& name, const std::string& source) {
  TENON_TRY(known, Sources::read(call.instance()));
  const auto found = std::ranges::find(known.sources, source, &Source::name);
  if (found == known.sources.end()) {
    return fail(Code::not_found, concat("no source is named '", one_line(source), "'"),
                did_you_mean(source, known.sources | std::views::transform(&Source::name),
                             "Add it with `tenon bundle source add`."));
  }
  TENON_TRY(listed, read_marketplace(call, *found));
  auto namesakes = listed.offers | std::views::filter([&](const Offer& it) { return it.name == name; });
  if (!namesakes.empty()) return *std::ranges::max_element(namesakes, is_older);
  return fail(Code::not_found, concat("the source '", source, "' has no '", one_line(name), "'"),
              did_you_mean(name, listed.offers | std::views::transform(&Offer::name),
                           "`tenon bundle search` shows what it has."));
}

std::optional<Offer> find_module(Call& call, const Requirement& wanted, std::string_view preferred) {
  const auto fits = [&](const std::string& module) {
    const auto [name, number] = split_requirement(module);
    const auto version = Version::parse(number);
    return name == wanted.name &&
           (wanted.range.empty() || (version && in_range(*version, wanted.range) == true));
  };
  auto sources = Sources::read(call.instance()).value_or(Sources()).sources;
  if (const auto first = std::ranges::find(sources, preferred, &Source::name); first != sources.end())
    std::ranges::rotate(sources.begin(), first, first + 1);
  for (const Source& source : sources) {
    auto listed = read_marketplace(call, source);
    if (!listed) call.log_warning(listed.error().message);
    auto offers = std::move(listed).value_or(Marketplace()).offers;
    std::erase_if(offers, [&](const Offer& it) {
      return it.modules.empty() ? !fits(concat(it.name, '@', it.version))
                                : std::ranges::none_of(it.modules, fits);
    });
    if (!offers.empty()) return *std::ranges::max_element(offers, is_older);
  }
  return std::nullopt;
}

Result<Opened> open_offer(Call& call, const Offer& offer, bool may_build) {
  const auto shown = one_line(concat(offer.name, '@', offer.source));
  if (!offer.origin)
    return fail(offer.origin.error().code, concat(shown, ": ", offer.origin.error().message),
                "Get its files yourself, and install their folder.");
  TENON_TRY(opened, open_origin(call, *offer.origin, "/", may_build));
  if (offer.modules.empty() || offer.sha256 == opened.reader->sha256()) return std::move(opened);
  return fail(Code::conflict, concat(shown, " is not the bundle that its source lists"),
              "Tell whoever keeps that source.");
}

fs::path top_around(const fs::path& folder) {
  fs::path above = folder;
  for (int step = 0; step < 3; ++step) {
    if (above = above.parent_path();
        !files_in(above).empty() && ::access((above / ".git").c_str(), F_OK) == 0)
      return above;
  }
  return folder;
}

}  // namespace tenon::bundle
