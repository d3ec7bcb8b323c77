#include "rules.hpp"

#include "tenon/support/encoding.hpp"
#include "tenon/support/glob.hpp"

namespace tenon::github {
namespace {

constexpr std::array written_things{"comment", "review", "pull_request", "issue", "discussion"};

/// The newest words in it.
const Json& subject_of(const Json& payload) {
  const auto* const name =
      std::ranges::find_if(written_things, [&](const char* it) { return member(payload, it).is_object(); });
  return member(payload, name == written_things.end() ? "" : *name);
}

/// A bot's may be the echo of a run's own comment.
bool is_from_the_team(const Json& payload) {
  const Json& subject = subject_of(payload);
  return text_of(member(payload, "sender"), "type") != "Bot" &&
         (subject.is_null() ||
          has(std::array{"OWNER", "MEMBER", "COLLABORATOR"}, text_of(subject, "author_association")));
}

/// @tenon-docs and ada@tenon.dev do not mention @tenon.
bool holds_words(std::string_view text, std::string_view words) {
  const auto in_name = [&](std::size_t at) {
    return at < text.size() && contains("abcdefghijklmnopqrstuvwxyz0123456789-_", text.substr(at, 1));
  };
  for (auto at = text.find(words); at != std::string_view::npos; at = text.find(words, at + 1)) {
    if ((at == 0 || !in_name(at - 1)) && !in_name(at + words.size())) return true;
  }
  return words.empty();
}

std::string_view repository_of(const Json& payload) {
  return text_of(member(payload, "repository"), "full_name", "-/-");
}

}  // namespace

bool applies(const Rule& rule, const Delivery& delivery) {
  const Json& payload = delivery.payload;
  return (name_matches(rule.on, delivery.event) || delivery.event.starts_with(rule.on + '.')) &&
         name_matches(lower_case(rule.repository), lower_case(repository_of(payload))) &&
         holds_words(lower_case(text_of(subject_of(payload), "body")), lower_case(rule.mentions)) &&
         (rule.anyone || is_from_the_team(payload));
}

agent::Task task_for(agent::Task task, const Delivery& delivery) {
  constexpr std::size_t longest_text = 20'000;
  const Json& payload = delivery.payload;
  Json facts{{"event", delivery.event},
             {"repository", repository_of(payload)},
             {"sender", member(member(payload, "sender"), "login")}};
  for (const char* name : {"ref", "after", "compare"}) {
    if (member(payload, name).is_string()) facts[name] = payload[name];
  }
  for (const char* thing : written_things) {
    for (const char* name : {"number", "title", "body", "state", "path", "line", "html_url"}) {
      const Json& value = member(member(payload, thing), name);
      if (!value.is_null())
        facts[thing][name] =
            value.is_string() ? Json(utf8_prefix(value.get_ref<const std::string&>(), longest_text)) : value;
    }
    if (const Json& number = member(member(payload, thing), "number"); number.is_number() && !task.thread)
      task.thread = concat("github:", repository_of(payload), '#', dump(number));
  }
  task.attachments.push_back({.text = "From GitHub:\n" + dump(facts, 1), .untrusted = true});
  return task;
}

}  // namespace tenon::github
