// Finds skills, and gives them to people, models and MCP clients.
#include "common/digest.hpp"
#include "common/front_matter.hpp"
#include "common/plugin_variables.hpp"
#include "finding.hpp"
#include "tenon/contracts/doctor.hpp"
#include "tenon/support/url.hpp"
#include "tenon/tenon.hpp"

namespace tenon::skills {
namespace {

constexpr std::string_view scheme = "skill://";

struct Listed {
  std::string name;
  std::string description;
  static constexpr auto fields =
      tenon::fields(field("name", &Listed::name), field("description", &Listed::description));
};

Result<std::vector<Listed>> list_names(const Nothing& /*input*/, Call& call) {
  TENON_TRY(found, find_skills(call));
  std::vector<Listed> rows;
  rows.reserve(found.skills.size());
  for (Skill& it : found.skills) rows.push_back({std::move(it.name), std::move(it.description)});
  return rows;
}

Result<std::string> load_skill(const Wanted& wanted, Call& call) {
  constexpr std::size_t most_named = 50;
  TENON_TRY(skill, skill_named(call, wanted.name));
  TENON_TRY(bytes, read_skill_file(call, skill, wanted.file.value_or(skill_file)));
  const std::string text = decode_text(std::move(bytes));
  if (wanted.file && (!is_utf8(text) || text.find('\0') != std::string::npos))
    return fail(Code::validation, concat(*wanted.file, " is no text"),
                concat("In the shell, it is in ", skill.folder, '.'));
  // A module's folder is a link, which the sandbox does not show.
  std::error_code ignored;
  const std::string folder = fs::weakly_canonical(skill.folder, ignored);
  const auto located = [&](std::string_view words) {
    return replace_all(with_plugin_root(words, fs::weakly_canonical(skill.top, ignored).native()),
                       "${CLAUDE_SKILL_DIR}", folder);
  };
  if (wanted.file) return located(text);
  auto files = files_of(skill);
  std::erase(files, skill_file);
  auto body = located(split_front_matter(as_utf8(text)).body) + '\n';
  if (files.empty()) return body;
  return concat(body, "\nThis skill's files are in ", folder,
                ", read-only: ", join(std::span(files).first(std::min(files.size(), most_named)), ", "),
                files.size() > most_named ? ", ...\n" : "\n");
}

/// The last folder of a URI must be the skill's own name, so an origin is a folder before it.
std::string uri_of(const Skill& skill, std::string_view file) {
  std::string uri = concat(scheme, replace_all(skill.name, ":", "/"));
  for (const auto part : split(file, '/')) uri += '/' + url::encode(part);
  return uri;
}

Result<std::vector<Json>> list_entries(const Address& wanted, Call& call) {
  TENON_TRY(found, find_skills(call));
  std::vector<Json> listed;
  for (const Skill& skill : found.skills) {
    Json entry{{"uri", uri_of(skill, skill_file)}};
    if (!wanted.uri.empty() && entry["uri"] != Json(wanted.uri)) continue;
    for (const std::string& file : files_of(skill)) {
      const auto bytes = read_skill_file(call, skill, file);
      if (!bytes) continue;
      entry["resources"].push_back({{"uri", uri_of(skill, file)},
                                    {"digest", "sha256:" + sha256_hex(*bytes)},
                                    {"size", bytes->size()}});
      if (file != skill_file) continue;
      Json& fields = entry["frontmatter"] = split_front_matter(as_utf8(decode_text(*bytes))).fields;
      fields["name"] = split(skill.name, ':').back();
      if (!member(fields, "description").is_string()) fields["description"] = skill.description;
    }
    if (entry.contains("frontmatter")) listed.push_back(std::move(entry));
  }
  return listed;
}

Result<> read_addressed(const Address& wanted, Call& call) {
  TENON_TRY(found, find_skills(call));
  for (const Skill& skill : found.skills) {
    if (!wanted.uri.starts_with(uri_of(skill, ""))) continue;
    const std::string file = url::decode_leniently(wanted.uri.substr(uri_of(skill, "").size()));
    if (!has(files_of(skill), file)) continue;
    return read_skill_file(call, skill, file).map([&](std::string bytes) { call.attach(std::move(bytes)); });
  }
  return fail(Code::not_found, concat("no resource has the URI ", wanted.uri),
              "skills/list shows the skills' files.");
}

Result<std::vector<doctor::Finding>> examine(const Nothing& /*input*/, Call& call) {
  TENON_TRY(found, find_skills(call));
  std::map<std::string, std::vector<std::string>> by_origin;
  for (const Skill& it : found.skills) by_origin[it.origin].push_back(it.name);
  std::vector<doctor::Finding> findings;
  findings.reserve(by_origin.size() + found.left_out.size());
  for (const auto& [origin, names] : by_origin)
    findings.push_back({doctor::Health::ok, concat("skills (", origin, "): ", join(names, ", "))});
  for (const LeftOut& it : found.left_out)
    findings.push_back({doctor::Health::warning, concat("a skill is left out: ", it.cause)});
  return findings;
}

}  // namespace
}  // namespace tenon::skills

TENON_MODULE(module) {
  using namespace tenon;
  module.verb("skill list", "List the skills", skills::list_names)
      .audience(Audience::all)
      .read_only()
      .set("inShellOnly", true);
  module.verb("skill show", "Show a skill's instructions", skills::load_skill)
      .audience(Audience::all)
      .read_only()
      .set("inShellOnly", true);
  module.service(skills::list, [](const Nothing&, Call& call) {
    return skills::find_skills(call).map([](skills::Found it) { return std::move(it.skills); });
  });
  module.service(skills::load, skills::load_skill);
  module.service(skills::entries, skills::list_entries);
  module.service(skills::read_file, skills::read_addressed);
  module.contribute("doctorCheck", "skills", skills::examine);
}
