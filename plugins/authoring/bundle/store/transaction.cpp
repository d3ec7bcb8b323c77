#include "store/transaction.hpp"

#include <sys/file.h>

#include <set>

#include "format/platform.hpp"

namespace tenon::bundle {
namespace {

constexpr std::size_t kept_generations = 10;

/// Writes the files of some builds below a new folder.
class Unpacker {
 public:
  Unpacker(fs::path folder, const std::vector<const Build*>& wanted)
      : folder_(std::move(folder)), wanted_(wanted) {}

  Result<> operator()(const Build& build, const File& file, std::string_view piece) {
    if (!has(wanted_, &build)) return {};
    const auto path = folder_ / build.entry(file);
    if (!open_) {
      TENON_CHECK(make_folders(path.parent_path()));
      open_ = Descriptor(
          ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, file.executable ? 0555 : 0444));
      if (!open_) return fail(system_error("write", path.native()));
    }
    if (!piece.empty()) return write_all(open_.get(), piece, path.native());
    open_.close();
    return {};
  }

 private:
  fs::path folder_;
  const std::vector<const Build*>& wanted_;
  Descriptor open_;
};

}  // namespace

Result<std::unique_ptr<Transaction>> Transaction::begin(const Call& call, Scope scope) {
  TENON_TRY(turn, take_turn(call));
  const Store store(call.instance(), scope);
  std::error_code ignored;
  if (fs::exists(fs::symlink_status(store.link(), ignored)) && !store.current_number()) {
    return fail(Code::conflict, concat(store.link().native(), " was not made by `tenon bundle`"),
                "Move it away. Modules that you copy by hand belong in `modules` beside it.");
  }
  std::unique_ptr<Transaction> self(new Transaction(store, std::move(turn)));
  if (const auto owner = scope == Scope::project ? self->project().root() : "";
      !owner.empty() && owner != store.root().native()) {
    return fail(Code::conflict,
                concat(self->set_folder().native(), " holds the bundles of ", one_line(owner)),
                "Give this project's folder another name.");
  }
  for (const auto& part : {self->work(), self->folder() / "store", self->generation_folder(0)})
    TENON_CHECK(make_folders(part));
  self->discard_unfinished();
  remove_tree(self->work());
  TENON_CHECK(make_folders(self->work()));
  return self;
}

Result<Installed> Transaction::unpack(Reader& reader, Origin origin) {
  TENON_TRY(builds, reader.index().builds_for(own_platform()));
  Installed bundle{reader.index().name,      reader.index().version,   reader.sha256(),
                   reader.signature(),       std::move(origin.source), {},
                   std::move(origin.commit), std::move(origin.entry),  std::move(origin.listed_as)};
  for (const Build* build : builds) bundle.modules.push_back({build->name, build->version, build->platform});

  const auto staged = scratch();
  Unpacker unpacker(staged, builds);
  TENON_CHECK(reader.read_files(std::ref(unpacker)));
  if (check(bundle)) return bundle;
  TENON_CHECK(replace_file(staged / index_name, reader.index_text(), {.mode = 0444, .durable = false}));
  TENON_CHECK(flush_disk(staged));
  const auto place = stored(bundle.sha256);
  // Not every file system can swap two folders.
  if (move_path(staged, place, RENAME_EXCHANGE)) return bundle;
  discard(place);
  TENON_CHECK(move_path(staged, place));
  return bundle;
}

Result<> Transaction::write_generation(const Generation& generation) {
  const auto staged = scratch();
  const auto place = generation_folder(generation.number);
  TENON_CHECK(make_folders(staged));
  for (const Installed& bundle : generation.bundles) {
    for (const auto& module : bundle.modules)
      TENON_CHECK(make_link(staged / module.name, module_folder(bundle, module).lexically_relative(place)));
  }
  TENON_CHECK(replace_file(staged / generation_file, document_text(generation)));
  return move_path(staged, place);
}

Result<std::uint64_t> Transaction::commit(Bundles bundles, std::uint64_t previous, bool recorded) {
  std::ranges::sort(bundles, {}, &Installed::name);
  auto number = previous + 1;
  for (const Store& set : all_sets()) {
    if (const auto taken = set.numbers(); !taken.empty()) number = std::max(number, taken.back() + 1);
  }
  if (scope() == Scope::project && project().root().empty()) {
    TENON_CHECK(replace_file(project().root_file(), root().native()));
    TENON_CHECK(flush_folder(set_folder().parent_path()));
  }
  TENON_CHECK(make_link(next_link(), target_of(number)));
  TENON_CHECK(flush_folder(set_folder()));
  TENON_CHECK(write_generation(
      {number, previous, std::move(bundles), recorded ? std::optional(true) : std::nullopt}));
  TENON_CHECK(move_path(next_link(), link()));
  return number;
}

Result<> Transaction::return_to(std::uint64_t number) {
  const auto staged = scratch();
  TENON_CHECK(make_link(staged, target_of(number)));
  return move_path(staged, link());
}

void Transaction::discard(const fs::path& path) const {
  ::rename(path.c_str(), scratch().c_str());
}

void Transaction::discard_unfinished() const {
  if (const auto number = number_behind(next_link()); number && number != current_number())
    discard(generation_folder(*number));
  ::unlink(next_link().c_str());
}

/// A host holds a shared lock on the generation that it started with.
void Transaction::retire(std::uint64_t number) const {
  const auto place = generation_folder(number);
  const Descriptor opened(::open(place.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (opened && ::flock(opened.get(), LOCK_EX | LOCK_NB) == 0) discard(place);
}

void Transaction::retire_old() const {
  const auto all = numbers();
  const auto now = current();
  if (!now || !has(all, now->number)) return;
  for (std::size_t i = 0; i + kept_generations < all.size(); ++i) {
    if (all[i] != 0 && all[i] != now->number && all[i] != now->previous) retire(all[i]);
  }
}

void Transaction::collect() const {
  discard_unfinished();
  retire_old();
  // Whatever cannot be read might use any of the store.
  bool known = true;
  std::set<std::string> used;
  for (const Store& set : all_sets()) {
    known = known && set.current().has_value();
    for (const auto number : set.numbers()) {
      const auto kept = set.generation(number);
      known = known && kept.has_value();
      for (const Installed& bundle : kept.value_or(Generation{}).bundles) used.insert(bundle.sha256);
    }
  }
  for (const auto& name : names_in(folder() / "store")) {
    if (known && !used.contains(name)) discard(stored(name));
  }
  remove_tree(work());
}

}  // namespace tenon::bundle
