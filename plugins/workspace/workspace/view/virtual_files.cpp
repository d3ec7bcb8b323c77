#include "view/virtual_files.hpp"

#include "disk/exact.hpp"
#include "disk/paths.hpp"
#include "tenon/contracts/host.hpp"

namespace tenon::workspace {
namespace {

constexpr std::array<std::string_view, 17> system_folders{
    "/bin", "/boot", "/dev",  "/etc", "/home", "/lib", "/lib32", "/lib64", "/nix",
    "/opt", "/proc", "/root", "/run", "/sbin", "/sys", "/tmp",   "/usr"};

std::string top_of(const std::string& path) {
  return path.substr(0, path.find('/', 1));
}

bool may_be_virtual(const std::string& path) {
  return path.starts_with('/') && path.find('\0') == std::string::npos && normal_path("/", path) == path &&
         top_of(path) != path && !has(system_folders, top_of(path));
}

void collect_files(const std::string& folder, std::vector<std::string>& files) {
  for (const auto& [name, stamp] : entries_of(folder).value_or(Entries())) {
    if (stamp.is_folder()) collect_files(child_of(folder, name), files);
    if (stamp.type == FileType::file && !is_staging_name(name)) files.push_back(child_of(folder, name));
  }
}

}  // namespace

Result<std::vector<VirtualFile>> VirtualFiles::run(const Link& link, const Json& descriptor,
                                                   const Materializing& input,
                                                   const std::optional<Json>& context) {
  const std::string module(text_of(descriptor, "module"));
  const auto name = text_of(descriptor, "name");
  auto files = is_true(descriptor, "handler")
                   ? link.call<std::vector<VirtualFile>>(materializer_kind, name, input,
                                                         {.module = module, .context = context})
                   : decode<std::vector<VirtualFile>>(Json::array({descriptor}));
  if (!files)
    files.error().message =
        concat("materializer '", name, "' of module '", module, "': ", files.error().message);
  return files;
}

Result<bool> VirtualFiles::freeze_guide(const Link& link) {
  const std::scoped_lock own(running_);
  TENON_TRY(guide, link.use(host::agents_md, {}, {.caller = Narrowing{.audience = Audience::agent}}));
  frozen_guide_ = std::move(guide.text);
  TENON_TRY(descriptors, link.use(host::contributions, {std::string(materializer_kind)}));
  return !descriptors.empty();
}

Result<> VirtualFiles::fill(const Link& link) {
  const auto owner_of = [&](const Json& descriptor) -> Materializer& {
    const auto known = std::ranges::find(materializers_, descriptor, &Materializer::descriptor);
    return known != materializers_.end() ? *known : materializers_.emplace_back(Materializer{descriptor});
  };
  if (!frozen_guide_) TENON_CHECK(freeze_guide(link));
  TENON_CHECK(
      place(owner_of(Json::object({{"module", "workspace"}})), {{"/agent/AGENTS.md", frozen_guide_}}));
  TENON_TRY(descriptors, link.use(host::contributions, {std::string(materializer_kind)}));
  for (const Json& descriptor : descriptors) {
    TENON_TRY(files, run(link, descriptor, {}, {}));
    TENON_CHECK(place(owner_of(descriptor), files));
  }
  return {};
}

Result<> VirtualFiles::restart(const Link& link) {
  const std::scoped_lock own(running_);
  TENON_CHECK(synchronise(link, false));
  busy_ = true;
  auto filled = fill(link);
  busy_ = false;
  publish_areas();
  return filled;
}

Result<> VirtualFiles::start(const Link& link) {
  const std::scoped_lock own(running_);
  if (std::exchange(started_, true)) return {};
  busy_ = true;
  auto filled = fill(link);
  busy_ = false;
  if (!filled) {
    started_ = false;
    materializers_.clear();
    remove_tree(folder_);
  }
  publish_areas();
  return filled;
}

Result<> VirtualFiles::synchronise(const Link& link, bool renew, const std::optional<Json>& context) {
  const std::scoped_lock own(running_);
  if (std::exchange(busy_, true)) return {};
  const auto exchange = [&](Materializer& owner) -> Result<> {
    const Materializing input = unsaved(owner, link);
    const bool renewed = renew && is_true(owner.descriptor, "refreshed");
    if (input.save.empty() && !renewed) return {};
    TENON_TRY(files, run(link, owner.descriptor, input, context));
    for (const auto& [path, content] : input.save) {
      owner.files.erase(path);
      if (content) owner.files[path] = *content;
    }
    return renewed ? place(owner, files) : Result<>();
  };
  // One owner's failure must not cost another its files.
  Result<> outcome;
  for (Materializer& owner : materializers_) {
    if (auto exchanged = exchange(owner); outcome) outcome = std::move(exchanged);
  }
  busy_ = false;
  publish_areas();
  return outcome;
}

const VirtualFiles::Materializer* VirtualFiles::claimant(const std::string& path,
                                                         const Materializer& apart_from) const {
  for (const Materializer& other : materializers_) {
    if (&other == &apart_from) continue;
    const auto claimed = [&](const std::string& step) { return other.files.contains(step); };
    if (std::ranges::any_of(steps_to(path, "/"), claimed) || !all_below(other.files, path).empty())
      return &other;
  }
  return nullptr;
}

Result<> VirtualFiles::place(Materializer& owner, const std::vector<VirtualFile>& given) {
  Files files;
  for (const auto& [path, content] : given) {
    if (!may_be_virtual(path)) {
      return fail(Code::validation,
                  concat("module '", owner.module(), "' cannot put a virtual file at '", path, '\''),
                  "Give an absolute path in a top folder of the module's own, such as /notes/today.md.");
    }
    if (const Materializer* other = claimant(path, owner)) {
      return fail(Code::conflict,
                  concat("modules '", other->module(), "' and '", owner.module(), "' both claim ", path),
                  "Switch one of them off under modules.disabled.");
    }
    if (content && !lies_in(path, layout_.root)) files[path] = *content;
  }
  for (const auto& [path, content] : owner.files) {
    if (!files.contains(path)) remove_tree(folder_ + path);
  }
  for (const auto& [path, content] : files) {
    const auto old = owner.files.find(path);
    if (old == owner.files.end() || old->second != content)
      TENON_CHECK(write(path, content, owner.is_memory()));
  }
  owner.files = std::move(files);
  return {};
}

Result<> VirtualFiles::write(const std::string& path, const std::string& content, bool memory) const {
  const std::string real = folder_ + path;
  if (!make_folders(parent_of(real))) return fail(system_error("write", path));
  if (memory)
    return replace_file_at(open_parent(real).get(), leaf_of(real), content, path, {.durable = false});
  // In place, since a mount on the file would not survive its replacement.
  const Descriptor file = open_exact(real, O_WRONLY | O_CREAT | O_TRUNC | O_NONBLOCK, 0644);
  if (!file) return fail(system_error("write", path));
  return write_all(file.get(), content, path);
}

Materializing VirtualFiles::unsaved(const Materializer& owner, const Link& link) const {
  Materializing input;
  if (!owner.is_memory()) return input;
  const auto all = areas();
  Folders paths;
  for (const auto& [path, content] : owner.files) paths.insert(path);
  for (const Area& area : all) {
    std::vector<std::string> found;
    if (area.ruling.access == Access::memory && area.ruling.owner == dump(owner.descriptor))
      collect_files(area.source, found);
    for (const auto& real : found) {
      const std::string path = rebased(real, area.source, area.path);
      if (area_of(all, path) == &area && claimant(path, owner) == nullptr) paths.insert(path);
    }
  }
  for (const std::string& path : paths) {
    const auto content = read_exact(folder_ + path, path, max_json_bytes / 8);
    const auto known = owner.files.find(path);
    if (!content && content.error().code == Code::not_found) {
      input.save.push_back({path});
    } else if (!content || !is_utf8(*content) || !is_utf8(path)) {
      link.log_warning(path, " is not saved: ", content ? "it is not UTF-8 text" : content.error().message);
    } else if (known == owner.files.end() || known->second != *content) {
      input.save.push_back({path, *content});
    }
  }
  return input;
}

void VirtualFiles::publish_areas() {
  std::map<std::string, Ruling> rulings;
  // A folder stays once it is there, so that a shell in it keeps its place and emptied memory can be
  // refilled.
  for (Area& area : areas()) {
    const auto stamp = stamp_of(area.source);
    if (stamp && stamp->is_folder()) rulings.emplace(area.path, std::move(area.ruling));
  }
  const auto ruling = [](const Materializer& owner, const std::string& path, Access access) {
    return Ruling{access, path, concat("module ", owner.module()),
                  concat("The module '", owner.module(), "' generates it. Change what it is made from."),
                  dump(owner.descriptor)};
  };
  const auto in_memory = [&](const std::string& path) {
    return std::ranges::any_of(steps_to(path, "/"), [&](const std::string& step) {
      return rulings.contains(step) && rulings.at(step).access == Access::memory;
    });
  };
  for (const bool memory : {true, false}) {
    for (const Materializer& owner : materializers_) {
      if (owner.is_memory() != memory) continue;
      for (const auto& [path, content] : owner.files) {
        const std::string folder(parent_of(path));
        if (memory && (!rulings.contains(folder) || !in_memory(folder)))
          rulings[folder] = ruling(owner, folder, Access::memory);
        if (!memory && in_memory(folder)) rulings[path] = ruling(owner, path, Access::read_only);
        rulings.try_emplace(top_of(path), ruling(owner, top_of(path), Access::read_only));
      }
    }
  }
  for (const Area& area : layout_.areas) {
    if (rulings.contains(top_of(area.path))) make_folders(folder_ + area.path);  // Its mount point.
  }
  const std::scoped_lock own(areas_mutex_);
  areas_.clear();
  for (auto& [path, said] : rulings) areas_.push_back({path, folder_ + path, std::move(said)});
}

std::vector<Area> VirtualFiles::areas() const {
  const std::scoped_lock own(areas_mutex_);
  return areas_;
}

}  // namespace tenon::workspace
