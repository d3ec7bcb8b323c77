#include "common/secret_files.hpp"
#include "search/hits.hpp"
#include "search/odd_bytes.hpp"
#include "search/ripgrep.hpp"
#include "search/witness.hpp"
#include "tenon/support/encoding.hpp"
#include "tools/tools.hpp"

namespace tenon::files {
namespace {

constexpr std::size_t most_binary_files = 5;
constexpr std::size_t most_hit_bytes = std::size_t{128} << 10;

struct GrepInput {
  std::string pattern;
  std::string path = ".";
  std::optional<std::string> glob;
  bool literal = false;
  bool ignore_case = false;
  std::uint32_t context = 0;
  bool files_only = false;
  bool ignored = false;
  std::uint32_t limit = 100;
  static constexpr auto fields = tenon::fields(
      field("pattern", &GrepInput::pattern, "A regular expression, in ripgrep's syntax").not_empty(),
      field("path", &GrepInput::path, "The folder or file to search").defaulted(),
      field("glob", &GrepInput::glob, "Only these files, such as *.ts or src/**/*.{c,h}"),
      field("literal", &GrepInput::literal, "The pattern is plain text"),
      field("ignoreCase", &GrepInput::ignore_case),
      field("context", &GrepInput::context, "Lines to show before and after each match")
          .at_most(20)
          .defaulted(),
      field("filesOnly", &GrepInput::files_only, "Only each file's first match"),
      field("ignored", &GrepInput::ignored, "Also search what .gitignore names"),
      field("limit", &GrepInput::limit, "Most matches").range(1, 2000).defaulted());
};

struct Match {
  std::string path;
  std::size_t line = 0;
  std::string text;
  std::optional<bool> context;
  static constexpr auto fields =
      tenon::fields(field("path", &Match::path), field("line", &Match::line), field("text", &Match::text),
                    field("context", &Match::context, "It is only near a match"));
};

struct Matches {
  std::vector<Match> matches;
  bool truncated = false;
  /// These shape the text alone.
  bool names_files = true;
  bool shows_lines = true;
  std::vector<std::string> binary_files{};
  static constexpr auto fields = tenon::fields(field("matches", &Matches::matches, "By path and line"),
                                               field("truncated", &Matches::truncated, "There are more"));
};

bool may_be_read(const Call& call, const std::string& path) {
  const auto decision = call.use(workspace::decide, {path.starts_with('/') ? path : "./" + path});
  return decision && decision->allowed;
}

/// Ripgrep cuts lines further out than we do, so the remark that it adds is never shown.
std::vector<std::string> grep_options(const GrepInput& input, const std::string& expression,
                                      bool is_of_one_file) {
  std::vector<std::string> options{"--with-filename",
                                   "--no-heading",
                                   "--line-number",
                                   "--column",
                                   "--byte-offset",
                                   "--no-context-separator",
                                   "--max-columns-preview",
                                   concat("--max-columns=", 2 * widest_hit),
                                   concat("--context=", input.context),
                                   concat("--max-count=", input.files_only ? 1 : input.limit + 1),
                                   "--regexp=" + expression};
  // Ripgrep gives up on a file at its first NUL, wherever that is. Build output is too large to read for
  // that.
  if (!input.ignored || is_of_one_file) options.emplace_back("--text");
  if (input.ignore_case) options.emplace_back("--ignore-case");
  if (!input.literal && contains(input.pattern, "$")) options.emplace_back("--crlf");
  return options;
}

Result<std::string> run_ripgrep(Search& search, const GrepInput& input, Call& call) {
  const std::string given = input.literal ? as_expression(input.pattern) : input.pattern;
  const std::string widened = matching_odd_bytes(given);
  auto output = search.run(grep_options(input, widened, search.is_of_one_file()), call);
  // A complaint must quote the caller's own pattern.
  if (output || output.error().code != Code::validation || widened == given) return output;
  return search.run(grep_options(input, given, search.is_of_one_file()), call);
}

Result<Matches> grep(const GrepInput& input, Call& call) {
  TENON_TRY(search, Search::prepare({input.path, input.glob, input.ignored}, call));
  TENON_TRY(output, run_ripgrep(search, input, call));
  Matches found{.names_files = input.files_only || !search.is_of_one_file(),
                .shows_lines = !input.files_only};
  std::size_t count = 0;
  std::size_t bytes = 0;
  const auto add = [&](const FileHits& file, Witness& witness) {
    for (const Hit& hit : hits_in(file)) {
      auto text = witness.excerpt(hit);
      if (!text) continue;
      found.truncated = (hit.matches && count++ == input.limit) || (bytes += text->size()) > most_hit_bytes;
      if (found.truncated) return;
      found.matches.push_back({search.shown(file.path), hit.line, std::move(*text),
                               hit.matches ? std::nullopt : std::optional(true)});
    }
  };
  visit_in_order(hits_by_file(output), [&](const FileHits& file) {
    if (!search.admits(file.path)) return true;
    Witness witness(file.path);
    if ((secret_form_of(file.path) || witness.may_be_a_key()) && !may_be_read(call, search.shown(file.path)))
      return true;
    if (!witness.is_binary()) {
      add(file, witness);
    } else if (found.binary_files.size() < most_binary_files) {
      found.binary_files.push_back(search.shown(file.path));
    }
    return !found.truncated;
  });
  found.truncated |= search.overflowed();
  return found;
}

/// As ripgrep shows it at a terminal: each file's name once, and then its lines.
std::string matches_text(const Matches& found) {
  if (found.matches.empty() && !found.binary_files.empty())
    return printable(concat("Only binary files match, such as ", join(found.binary_files, ", "),
                            ". The shell's grep -a reads them.\n"));
  std::string text = found.matches.empty() && !found.truncated ? "No matches.\n" : "";
  std::string_view file;
  for (const Match& match : found.matches) {
    if (std::exchange(file, match.path) != match.path && found.names_files) text += printable(file) + '\n';
    if (found.shows_lines) text += concat(match.line, match.context ? '-' : ':', match.text, '\n');
  }
  return text + (found.truncated ? "[There are more: narrow the search, or raise limit.]\n" : "");
}

}  // namespace

void add_grep(Module& module) {
  module.tool("grep", "Search the contents of files", grep)
      .read_only()
      .untrusted()
      .render(matches_text)
      .set("rendersForModels", true)
      .prompt(
          "Search before you read. If the result is truncated, narrow it with path or glob, or set "
          "filesOnly.");
}

}  // namespace tenon::files
