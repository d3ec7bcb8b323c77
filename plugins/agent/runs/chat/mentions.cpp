#include "chat/mentions.hpp"

#include "common/replacing.hpp"

namespace tenon::runs {
namespace {

namespace fs = std::filesystem;

/// A space in one has a backslash before it.
std::vector<fs::path> paths_in(std::string_view message, const fs::path& start) {
  std::string text = replace_all(message, "\\ ", "\x01");
  std::ranges::replace(text, '\n', ' ');
  std::vector<fs::path> paths;
  for (auto word : split(text, ' ')) {
    if (word = word.substr(word.starts_with('(') ? 1 : 0); word.size() < 2 || word[0] != '@') continue;
    for (const auto name : {word.substr(1), word.substr(1, word.find_last_not_of(".,;:!?)"))}) {
      fs::path path = (start / replace_all(name, "\x01", " ")).lexically_normal();
      // Most others are names of people and of packages.
      if (std::error_code absent; name.empty() || !fs::exists(path, absent)) continue;
      if (!has(paths, path)) paths.push_back(std::move(path));
      break;
    }
  }
  return paths;
}

}  // namespace

Result<model::Part> part_for(const Call& call, const fs::path& path) {
  std::error_code absent;
  Request request{.kind = "tool",
                  .name = fs::is_directory(path, absent) ? "list_dir" : "read_file",
                  .input = {{"path", path.native()}},
                  .options = {.caller = Narrowing{.audience = Audience::agent}},
                  .wants_text = true};
  TENON_TRY(reply, call.call(std::move(request)));
  if (const Json& image = member(reply.json, "image"); image.is_object())
    return model::Part{.type = model::PartType::image,
                       .text = image["data"],
                       .media_type = image["mediaType"],
                       .untrusted = true};
  return model::Part{.text = concat(path.lexically_relative(call.instance().root()).native(), ":\n",
                                    reply.bytes.empty() ? dump(reply.json) : reply.bytes),
                     .untrusted = true};
}

Result<std::vector<model::Part>> mentioned_in(const Call& call, std::string_view message) {
  std::vector<model::Part> parts;
  for (const fs::path& path : paths_in(message, call.instance().start_folder())) {
    TENON_TRY(part, part_for(call, path));
    parts.push_back(std::move(part));
  }
  return parts;
}

std::vector<std::string> paths_starting(const Call& call, std::string_view word) {
  constexpr std::size_t most = 1000;
  const std::string mark = word.starts_with('@') ? "@" : "";
  const std::string typed = replace_all(word.substr(mark.size()), "\\ ", " ");
  const std::string folder = typed.substr(0, typed.rfind('/') + 1);
  const std::string start = typed.substr(folder.size());
  std::vector<std::string> paths;
  std::error_code fault;
  for (fs::directory_iterator it(call.instance().start_folder() / folder, fault), end;
       !fault && it != end && paths.size() < most; it.increment(fault)) {
    const std::string name = it->path().filename();
    if (!name.starts_with(start) || (start.empty() && name.starts_with('.'))) continue;
    std::error_code ignored;
    paths.push_back(
        concat(mark, replace_all(folder + name, " ", "\\ "), it->is_directory(ignored) ? "/" : ""));
  }
  return paths;
}

}  // namespace tenon::runs
