#include "cli/help.hpp"

#include "cli/globals.hpp"
#include "schema/synopsis.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::runtime {
namespace {

std::string flag_notes(const FlagSummary& flag) {
  const Shape value = flag.shape.is_only("array") ? flag.shape.items() : flag.shape;
  const Json& least = value.keyword("minimum");
  const Json& most = value.keyword("maximum");
  std::vector<std::string> notes;
  if (flag.required) notes.emplace_back("required");
  if (flag.shape.is_only("array")) notes.emplace_back("may be repeated");
  if (!least.is_null() && !most.is_null()) notes.push_back(concat(dump(least), " to ", dump(most)));
  if (!least.is_null() && most.is_null() && least != Json(0))
    notes.push_back(concat("at least ", dump(least)));
  if (least.is_null() && !most.is_null()) notes.push_back(concat("at most ", dump(most)));
  if (const Json& preset = flag.shape.keyword("default"); !preset.is_null())
    notes.push_back(concat("default ", dump(preset)));

  const Json& description = flag.shape.keyword("description");
  std::string text = description.is_string() ? description.get<std::string>() : "";
  if (!notes.empty()) text += concat(text.empty() ? "(" : " (", join(notes, "; "), ')');
  return text;
}

}  // namespace

std::string_view headline(std::string_view description) {
  return description.substr(0, description.find('\n'));
}

std::string overview_help(std::vector<const Entry*> verbs, std::string_view group, bool privileged,
                          Style style) {
  std::ranges::sort(verbs, {}, &Entry::name);
  std::vector<Row> rows;
  rows.reserve(verbs.size());
  for (const Entry* verb : verbs)
    rows.push_back({std::string(verb->name), printable(headline(verb->contribution->summary))});
  std::string text =
      concat(group.empty() ? "Tenon, a plugin runtime for AI agents.\n\n" : "", style.bold("Usage:"),
             " tenon [FLAGS] VERB [ARGUMENTS]\n\n", style.bold("Verbs:"), '\n', align_rows(rows, "  "));
  if (group.empty()) {
    rows.clear();
    for (const auto& [flag, placeholder, description] : global_flags) {
      if (privileged || flag == "--json" || flag == "--help")
        rows.push_back({concat(flag, ' ', placeholder), std::string(description)});
    }
    text += concat('\n', style.bold("Flags:"), '\n', align_rows(rows, "  "));
  }
  text += "\n`tenon VERB --help` shows a verb's arguments.\n";
  if (group.empty() && privileged)
    text += "The manual is in share/doc/tenon/html of a package, and in docs of the source.\n";
  return text;
}

std::string welcome(std::vector<const Entry*> verbs, Style style) {
  constexpr int usual_priority = 100;
  const std::size_t count = verbs.size();
  std::erase_if(verbs, [](const Entry* it) { return it->contribution->priority >= usual_priority; });
  std::ranges::sort(verbs, {},
                    [](const Entry* it) { return std::pair(it->contribution->priority, it->name); });
  std::vector<Row> rows;
  rows.reserve(verbs.size());
  for (const Entry* verb : verbs)
    rows.push_back({concat("tenon ", verb->name), printable(headline(verb->contribution->summary))});
  return concat("Tenon, a plugin runtime for AI agents.\n\n", style.bold("To start:"), '\n',
                align_rows(rows, "  "), "\n`tenon --help` lists all ", count, " verbs.\n");
}

std::string verb_help(const Json& descriptor, Style style) {
  std::vector<Row> rows;
  bool has_input = false;
  for (const auto& flag : flags_of(descriptor)) {
    const bool on_by_default = flag.shape.keyword("default") == Json(true);
    rows.push_back({concat(flag.short_flag, flag.short_flag.empty() ? "" : ", ",
                           on_by_default ? "--[no-]" : "--", flag.flag.substr(2), ' ', flag.placeholder),
                    flag_notes(flag)});
    has_input = has_input || flag.flag == "--input";
  }
  if (!has_input && !rows.empty())
    rows.push_back({"--input JSON|@FILE|-", "The input as JSON; flags win over it"});
  const auto usage = concat(" tenon ", text_of(descriptor, "name"), ' ', synopsis_of(descriptor));
  std::string text = concat(style.bold("Usage:"), ' ', printable(trim(usage)), '\n');
  for (const char* key : {"description", "prompt"}) {
    if (const auto part = trim(text_of(descriptor, key)); !part.empty())
      text += concat('\n', printable(part), '\n');
  }
  if (!rows.empty()) text += concat('\n', style.bold("Flags:"), '\n', printable(align_rows(rows, "  ")));
  return text;
}

}  // namespace tenon::runtime
