#include "store/store.hpp"

#include <set>

#include "common/names.hpp"
#include "tenon/support/number.hpp"
#include "tenon/support/paths.hpp"

namespace tenon::bundle {
namespace {

std::optional<std::uint64_t> number_in(std::string_view name) {
  const auto number = parse_number<std::uint64_t>(name);
  return number && concat(*number) == name ? number : std::nullopt;
}

bool has_safe_names(const Installed& bundle) {
  return is_sha256(bundle.sha256) && std::ranges::all_of(bundle.modules, [](const InstalledModule& module) {
           return is_plain_name(module.name) && is_plain_name(module.platform);
         });
}

/// What is wrong with a stored build, or nothing.
std::string difference_in(const fs::path& folder, const Build& build) {
  std::set<fs::path> listed;
  for (const File& file : build.files) {
    const auto& path = *listed.insert(folder / file.path).first;
    std::error_code fault;
    if (!fs::is_regular_file(fs::symlink_status(path, fault))) return concat(file.path, " is missing");
    if (read_file(path, file.size).map(sha256_hex) != file.sha256) return concat(file.path, " was altered");
  }
  std::error_code fault;
  for (fs::recursive_directory_iterator it(folder, fault), end; !fault && it != end; it.increment(fault)) {
    if ((it->is_symlink() || !it->is_directory()) && !listed.contains(it->path()))
      return concat(one_line(it->path().lexically_relative(folder).native()), " was added");
  }
  return fault ? fault.message() : "";
}

}  // namespace

const Installed* bundle_named(const Bundles& bundles, std::string_view name) {
  const auto found = std::ranges::find(bundles, name, &Installed::name);
  return found == bundles.end() ? nullptr : &*found;
}

std::vector<Store> sets_here(const Instance& instance) {
  std::vector<Store> sets;
  if (Store own(instance, Scope::project); own.exists()) sets.push_back(std::move(own));
  sets.emplace_back(instance, Scope::user);
  return sets;
}

Store::Store(const Instance& instance, Scope scope)
    : Store(bundles_folder(instance), scope == Scope::project ? instance.root() : fs::path()) {}

std::vector<Store> Store::all_sets() const {
  std::vector<Store> sets{Store(folder_, {})};
  const auto projects = ProjectBundles::all_in(folder_.parent_path());
  for (const auto& name : names_in(projects)) {
    if (const auto root = ProjectBundles{projects / name}.root(); !root.empty())
      sets.push_back(Store(folder_, root));
  }
  return sets;
}

std::optional<std::uint64_t> Store::number_behind(const fs::path& link) {
  std::error_code ignored;
  return number_in(fs::read_symlink(link, ignored).filename().native());
}

std::optional<std::uint64_t> Store::current_number() const {
  return number_behind(link());
}

std::vector<std::uint64_t> Store::numbers() const {
  std::vector<std::uint64_t> found;
  const auto unfinished = number_behind(next_link());
  for (const auto& name : names_in(set_folder() / "generations")) {
    if (const auto number = number_in(name); number && number != unfinished) found.push_back(*number);
  }
  std::ranges::sort(found);
  return found;
}

Result<Generation> Store::generation(std::uint64_t number) const {
  if (number == 0) return Generation{};
  const auto hint = concat("Go to a sound generation with `tenon bundle rollback ",
                           root_.empty() ? "" : "--project ", "--to N`; 0 is the empty set.");
  const auto file = generation_folder(number) / generation_file;
  auto read = read_document<Generation>(file, hint);
  if (!read && read.error().code == Code::not_found) read.error().hint = hint;
  if (!read || (read->number == number && std::ranges::all_of(read->bundles, has_safe_names))) return read;
  return fail(Code::validation, concat(file.native(), " is damaged"), hint);
}

bool Store::is_installed_folder(const fs::path& folder) const {
  std::error_code ignored;
  return folder == folder_.parent_path() / "installed" ||
         lies_in(fs::weakly_canonical(folder, ignored).native(),
                 fs::weakly_canonical(folder_, ignored).native());
}

Result<> Store::check(const Installed& bundle) const {
  const auto altered = [&](std::string_view cause) {
    return fail(Code::conflict, concat("the installed bundle '", bundle.name, "' has changed: ", cause),
                concat("Install it again from ", one_line(bundle.source), '.'));
  };
  const auto text = read_file(stored(bundle.sha256) / index_name, most_index_bytes);
  if (text.map(sha256_hex) != bundle.sha256) return altered("its index was altered or is missing");
  if (bundle.signature && !bundle.signature->covers(*text)) return altered("its signature does not match");
  TENON_TRY(index, parse_document<Index>(*text, index_name, "Install the bundle again."));
  for (const Build& build : index.modules) {
    const auto is_this = [&](const InstalledModule& it) {
      return it.name == build.name && it.platform == build.platform;
    };
    if (std::ranges::none_of(bundle.modules, is_this)) continue;
    if (const auto cause = difference_in(stored(bundle.sha256) / build.folder(), build); !cause.empty())
      return altered(concat("in module '", build.name, "', ", cause));
  }
  return {};
}

Result<> Store::check_links(const Generation& generation) const {
  const auto place = generation_folder(generation.number);
  std::map<std::string, fs::path> wanted;
  for (const Installed& bundle : generation.bundles) {
    for (const auto& module : bundle.modules)
      wanted[module.name] = module_folder(bundle, module).lexically_relative(place);
  }
  std::map<std::string, fs::path> found;
  for (const auto& name : names_in(place)) {
    std::error_code ignored;
    if (!name.starts_with('.')) found[name] = fs::read_symlink(place / name, ignored);
  }
  if (found == wanted) return {};
  return fail(Code::conflict, concat("the links in ", place.native(), " were altered"),
              "Install any bundle again, which writes them anew.");
}

}  // namespace tenon::bundle
