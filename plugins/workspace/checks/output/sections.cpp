#include "output/sections.hpp"

#include <algorithm>
#include <map>

#include "output/scanner.hpp"

namespace tenon::checks {
namespace {

using Streams = std::map<std::string_view, std::vector<std::string_view>>;

/// What a task runner may have put before a line: "NAME: ", "[NAME]: " or "[NAME] ".
std::string_view prefix_of(std::string_view line) {
  if (line.starts_with('[')) return line.substr(0, line.find(']') + 1);
  const auto end = line.ends_with(':') ? std::min(line.find(": "), line.size() - 1) : line.find(": ");
  return line.substr(0, end == std::string_view::npos ? 0 : end);
}

/// The prefix that this line shows to be a task runner's, or "".
std::string_view announced_prefix(std::string_view line, const Project& project) {
  // pnpm starts a script with "packages/a test$ vitest".
  const auto start = line.substr(0, line.find("$ "));
  if (start.size() < line.size() && std::ranges::count(start, ' ') == 1 && trim(start) == start) return start;
  const auto prefix = prefix_of(line);
  const auto rest = line.substr(prefix.size());
  const bool turbo = rest.starts_with(": cache ") && contains(prefix, ":") && !contains(prefix, " ");
  const bool bun = rest.starts_with(": Exited with code ");
  const bool lerna =
      (rest.starts_with(": > ") || rest.starts_with(": $ ")) && project.packages.contains(prefix);
  const bool yarn =
      rest.starts_with(": ") && prefix.starts_with('[') && project.packages.contains(trim(prefix, "[]"));
  const bool concurrently = prefix.starts_with('[') && contains(rest, " exited with code ");
  return turbo || bun || lerna || yarn || concurrently ? prefix : "";
}

/// The lines under each prefix. "" has the others.
Streams streams_of(std::string_view output, const Project& project) {
  auto lines = split(output, '\n');
  Streams streams;
  for (auto& line : lines) {
    if (line.starts_with("➤ YN0000: ")) line.remove_prefix(line.find(": ") + 2);
    streams[announced_prefix(line, project)];
  }
  for (const auto text : lines) {
    const auto stream = streams.find(prefix_of(text));
    Scanner line{text};
    if (stream != streams.end() && !stream->first.empty()) {
      line.take(stream->first);
      line.take(":");
      line.take(" ");
    }
    (stream == streams.end() ? streams[""] : stream->second).push_back(line.rest);
  }
  return streams;
}

/// From "NAME", "NAME:TASK", "NAME@VERSION TASK" and the like.
std::optional<std::string> package_folder(std::string_view text, const Project& project) {
  const auto found = project.packages.find(text.substr(0, text.find_first_of(" :@", 1)));
  return found == project.packages.end() ? std::nullopt : std::optional(found->second);
}

std::string folder_of_stream(std::string_view prefix, const Project& project) {
  // Before a task, pnpm has the package's folder where the others have its name.
  std::string folder = std::filesystem::path(project.folder) / prefix.substr(0, prefix.find(' '));
  if (contains(prefix, " ") && project.has_file(folder + "/package.json")) return folder;
  return package_folder(trim(prefix, "[]"), project).value_or(project.folder);
}

/// Follows the folder through the lines of one stream.
class FolderTrail {
 public:
  FolderTrail(std::string start, const Project& project)
      : project_(project), entered_{start}, runs_{{std::move(start)}} {}

  void read(std::string_view text) {
    Scanner line{text};
    if ((text.starts_with("make") || text.starts_with("gmake")) && line.until(": ")) {
      read_make(line);
    } else if (line.take("npm error path ") || line.take("npm ERR! path ") ||
               line.take("npm ERR!   at location: ")) {
      // It follows the script's output, and is the only sign of a package that has no version.
      if (!std::exchange(settled_, true)) runs_.back().folder = line.rest;
    } else {
      const bool banner = line.take("> ");
      if (banner || line.take("$ ") || text.starts_with("cd ")) read_start(line, banner);
    }
    runs_.back().lines.push_back(text);
  }

  /// A reader needs all that a program printed, so the runs of one folder are joined.
  void add_to(std::vector<Section>& sections) && {
    std::map<std::string, std::size_t> places;
    for (Section& run : runs_) {
      const auto [place, added] = places.try_emplace(run.folder, sections.size());
      if (added) sections.push_back({std::move(run.folder)});
      auto& lines = sections[place->second].lines;
      lines.insert(lines.end(), run.lines.begin(), run.lines.end());
    }
  }

 private:
  void move_to(std::string folder) {
    runs_.push_back({std::move(folder)});
    settled_ = false;
  }

  void read_make(Scanner line) {
    const bool enters = line.take("Entering directory ");
    if (!enters && !line.take("Leaving directory ")) return;
    const std::string folder(trim(line.rest, "`'"));
    if (enters) {
      entered_.push_back(folder);
    } else if (const auto left = std::find(entered_.rbegin(), entered_.rend() - 1, folder);
               left != entered_.rend() - 1) {
      entered_.erase(left.base() - 1);
    }
    move_to(entered_.back());
  }

  /// The line with which a runner shows the package or the command that it starts.
  void read_start(Scanner line, bool banner) {
    if (line.take("cd ")) {
      const auto folder = trim(line.rest.substr(0, line.rest.find_first_of("&;")), " \"'");
      return move_to(std::filesystem::path(package_.value_or(entered_.back())) / folder);
    }
    if (!banner) return;
    line.take("nx run ");
    const auto name = line.rest.substr(0, line.rest.find(' '));
    const bool has_version = name.find('@', 1) != std::string_view::npos;
    // The line after a banner is the script's command, which may be one word too.
    const auto known = has_version || name == line.rest ? package_folder(name, project_) : std::nullopt;
    if (known || has_version) package_ = known;
    if (const auto path = line.rest.find(" /"); has_version && path != std::string_view::npos)
      package_ = line.rest.substr(path + 1);
    move_to(package_.value_or(entered_.back()));
  }

  const Project& project_;
  std::vector<std::string> entered_;
  std::optional<std::string> package_;
  std::vector<Section> runs_;
  bool settled_ = false;
};

}  // namespace

std::vector<Section> sections_of(std::string_view plain_output, const Project& project) {
  std::vector<Section> sections;
  for (const auto& [prefix, lines] : streams_of(plain_output, project)) {
    FolderTrail trail(folder_of_stream(prefix, project), project);
    for (const auto line : lines) trail.read(line);
    std::move(trail).add_to(sections);
  }
  return sections;
}

}  // namespace tenon::checks
