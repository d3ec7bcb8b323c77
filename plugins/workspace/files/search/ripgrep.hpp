// Running ripgrep over a part of the agent's view.
//
// It runs outside the jail, where a link that is swapped in could mislead it. So nothing that it prints is
// shown until the same has been found through open_exact().
#pragma once

#include "search/selection.hpp"
#include "tenon/contracts/workspace.hpp"

namespace tenon::files {

struct Scope {
  std::string path = ".";
  std::optional<std::string> glob;
  bool ignored = false;
  /// Where the tool's input has the glob.
  const char* glob_field = "/glob";
};

class Search {
 public:
  static Result<Search> prepare(Scope scope, Call& call);

  /// Gives its output, in which paths are real ones. A file may come twice.
  Result<std::string> run(const std::vector<std::string>& arguments, Call& call);
  /// Whether the output was too long to keep.
  bool overflowed() const { return overflowed_; }

  bool is_of_one_file() const { return area_.type == workspace::FileType::file; }
  /// Whether a real path is wanted, and not hidden.
  bool admits(std::string_view real) const;
  std::string shown(std::string_view real) const;

 private:
  Search(Scope scope, workspace::SearchArea area);
  Result<std::string> run_over(const std::vector<std::string>& paths,
                               const std::vector<std::string>& arguments, Call& call);
  std::vector<std::string> ignore_options(const std::string& root) const;
  std::string_view relative(std::string_view real) const;

  Scope scope_;
  workspace::SearchArea area_;
  std::optional<Selection> selection_;
  std::vector<Glob> hidden_;
  bool overflowed_ = false;
};

/// Never one that an agent could have written.
Result<std::string> find_ripgrep(const Call& call);

/// Visits `items` from the least on, until `visit` gives false. Few are shown, so sorting all would be a
/// waste. Of equal ones it visits one.
template <class Item, class Visit>
void visit_in_order(std::vector<Item> items, Visit visit) {
  std::ranges::make_heap(items, std::greater());
  for (std::optional<Item> last; !items.empty(); items.pop_back()) {
    std::ranges::pop_heap(items, std::greater());
    if ((!last || items.back() > *last) && !visit(items.back())) return;
    last = items.back();
  }
}

}  // namespace tenon::files
