#include "disk/paths.hpp"
#include "secrets/secret.hpp"
#include "services/services.hpp"
#include "sessions.hpp"

namespace tenon::workspace {
namespace {

Result<Decision> decide_path(const Question& question, Call& call) {
  TENON_TRY(current, Sessions::of(call));
  View view = current->view(call, question.write ? Purpose::writing : Purpose::reading);
  return view.decide(question.path, {.write = question.write});
}

Result<Inspected> inspect_path(const Question& question, Call& call) {
  TENON_TRY(current, Sessions::of(call));
  View view = current->view(call, question.write ? Purpose::writing : Purpose::reading);
  TENON_TRY(path, view.admit(question.path, {.write = question.write, .follow = false}));
  const auto stamp = view.files().stamp(path.real());
  if (stamp) return Inspected{path.shown(), stamp->type, view.files().target(path.real())};
  if (errno != ENOENT && errno != ENOTDIR) return fail(system_error("look at", path.shown()));
  return Inspected{path.shown()};
}

Result<std::string> read_range(int file, const Reading& reading, const Stamp& stamp,
                               const std::string& shown) {
  const auto left = stamp.size - std::min(stamp.size, reading.offset);
  const auto wanted = std::min(left, reading.length.value_or(left));
  if (wanted > default_read_limit)
    return fail(Code::validation, concat(shown, " is larger than 64 MiB"), "Read a part of it.");
  std::string content(wanted, '\0');
  for (std::size_t size = 0; size < content.size();) {
    const auto count = ::pread(file, content.data() + size, content.size() - size,
                               static_cast<off_t>(reading.offset + size));
    if (count < 0 && errno != EINTR) return fail(system_error("read", shown));
    if (count == 0) content.resize(size);
    if (count > 0) size += static_cast<std::size_t>(count);
  }
  return content;
}

Result<Content> read_admitted(const View& view, const JailedPath& path, const Reading& reading) {
  const Version* drafted = view.files().find(path.real());
  const Descriptor file =
      drafted != nullptr ? Descriptor() : open_exact(path.real(), O_RDONLY | O_NONBLOCK | O_NOCTTY);
  auto stamp = file ? stamp_at(file.get(), "") : std::nullopt;
  if (drafted != nullptr) stamp = view.files().stamp(path.real());
  if (!stamp) return fail(system_error("read", path.shown()));
  if (stamp->type != FileType::file) {
    return fail(Code::validation,
                concat(path.shown(), stamp->is_folder() ? " is a folder" : " is not a regular file"),
                "Name a file.");
  }
  TENON_TRY(content, drafted != nullptr
                         ? std::string(drafted->bytes().substr(std::min(reading.offset, stamp->size),
                                                               reading.length.value_or(stamp->size)))
                         : read_range(file.get(), reading, *stamp, path.shown()));
  FileFacts facts{path.shown(), stamp->size, stamp->mode};
  if (content.size() == stamp->size) facts.version = digest(content);
  return Content{std::move(facts), std::move(content)};
}

Result<FileFacts> read_path(const Reading& reading, Call& call) {
  CallInfo info = call.info();
  TENON_TRY(current, Sessions::of(call, info));
  View view = current->view(call, std::move(info.caller), Purpose::reading);
  TENON_TRY(path, view.admit(reading.path, {.only_hiding = true}));
  TENON_TRY(content, read_admitted(view, path, reading));
  call.attach(std::move(content.bytes));
  return std::move(content.facts);
}

Result<std::vector<FileFacts>> read_changeable_paths(const Paths& wanted, Call& call) {
  TENON_TRY(current, Sessions::of(call));
  View view = current->view(call, Purpose::writing);
  std::vector<FileFacts> found;
  std::string bytes;
  for (const std::string& typed : wanted.paths) {
    const auto path = view.admit(typed, {.write = true, .follow = false});
    if (!path || path->shown() != typed || !view.admit(typed, {.only_hiding = true})) continue;
    auto content = read_admitted(view, *path, {.length = default_read_limit - bytes.size()});
    if (!content || !content->facts.version) continue;
    bytes += content->bytes;
    found.push_back(std::move(content->facts));
  }
  call.attach(std::move(bytes));
  return found;
}

Result<> list_real_entries(const View& view, const Decision& decided, const std::string& folder,
                           std::map<std::string, Entry>& entries) {
  const Overlay& files = view.files();
  const std::string& real = *decided.real_path;
  if (const auto own = files.stamp(real); own && !own->is_folder())
    return fail(Code::validation, concat(decided.path, " is not a folder"), "Name a folder.");
  const auto listed = files.entries(real);
  if (!listed) return fail(system_error("list", decided.path));
  for (const auto& [name, rough] : *listed) {
    const std::string path = child_of(real, name);
    const auto stamp = view.is_hidden(child_of(folder, name)) ? std::nullopt : files.stamp(path);
    if (!stamp) continue;
    entries[name] = {name, stamp->type, stamp->type == FileType::file ? stamp->size : 0,
                     stamp->type == FileType::link ? files.target(path) : std::nullopt};
  }
  return {};
}

Result<Listing> list_folder(const Location& location, Call& call) {
  TENON_TRY(current, Sessions::of(call));
  View view = current->view(call, Purpose::reading);
  TENON_TRY(decided, view.decide(location.path, {}));
  const std::string folder = normal_path(view.layout().root, decided.path);
  std::map<std::string, Entry> entries;
  if (decided.allowed) TENON_CHECK(list_real_entries(view, decided, folder, entries));
  // A relative path that climbs out of the project is a mistake, not a question about the view.
  const bool above = decided.access == Access::outside && location.path.starts_with('/');
  for (const Area& area : view.areas()) {
    if ((!decided.allowed && !above) || area.path == folder || !lies_in(area.path, folder)) continue;
    const std::string name(split(below(area.path, folder), '/').front());
    entries.try_emplace(name, Entry{name, FileType::folder});
  }
  if (!decided.allowed && entries.empty()) return fail(decided.refusal());
  Listing listing{decided.path};
  for (auto& [name, entry] : entries) listing.entries.push_back(std::move(entry));
  return listing;
}

Result<SearchArea> find_search_area(const Location& location, Call& call) {
  TENON_TRY(current, Sessions::of(call));
  View view = current->view(call, Purpose::reading);
  TENON_TRY(path, view.admit(location.path, {}));
  const auto stamp = stamp_of(path.real());
  if (!stamp) return fail(system_error("search", path.shown()));
  SearchArea area{path.shown(), path.real(), stamp->type};
  for (const Rule& rule : view.rules()) {
    if (rule.ruling().access == Access::hidden && path.real() == path.path())
      area.hidden.push_back(rule.glob());
    if (rule.opens()) area.opened.push_back(rule.glob());
  }
  for (const auto& [target, link] : view.layout().secret_links) {
    if (secret_at(view.layout(), target)) area.hidden.push_back(Rule::exact(target, {}).glob());
  }
  return area;
}

}  // namespace

void add_reading_services(Module& module) {
  module.service(decide, decide_path).read_only().serves_confined();
  module.service(inspect, inspect_path).read_only().serves_confined();
  module.service(read, read_path).read_only().serves_confined();
  module.service(read_changeable, read_changeable_paths).read_only().serves_confined();
  module.service(list, list_folder).read_only().serves_confined();
  module.service(search_area, find_search_area).read_only();
}

}  // namespace tenon::workspace
