#include "prompt/history.hpp"

namespace tenon::providers {
namespace {

constexpr std::size_t longest_call_id = 40;

/// Nine letters and digits, since some servers take no other form.
std::string numbered_id(std::size_t number) {
  const std::string digits = std::to_string(number);
  return concat("call", std::string(5 - std::min<std::size_t>(digits.size(), 5), '0'), digits);
}

void admit_image(Part& image, bool wanted) {
  if (!wanted) {
    image = {.text =
                 "(An image is left out here, because the model's server refused it. Say so if it matters.)"};
    return;
  }
  if (!image.media_type) image.media_type = "image/png";
  if (is_any(*image.media_type, {"image/png", "image/jpeg", "image/gif", "image/webp"}) &&
      !image.text.empty())
    return;
  image = {.text = concat("(an image of type ", *image.media_type, " that cannot be shown)")};
}

}  // namespace

std::string History::unique_id(std::string wanted, const std::vector<Part>& parts, const Part& call) const {
  const auto taken = [&](const std::string& id) {
    const auto before = std::span(parts.data(), parts.empty() ? parts.data() : &call);
    return id.empty() || ids_.contains(id) || std::ranges::find(before, id, &Part::id) != before.end();
  };
  for (std::size_t number = ids_.size() + 1; taken(wanted); ++number) wanted = numbered_id(number);
  return wanted;
}

void History::identify(Message& answer) const {
  for (Part& part : answer.parts) {
    if (part.type == PartType::call) part.id = unique_id(part.id.value_or(""), answer.parts, part);
  }
}

void History::admit_call(Part& call, bool own, const Toolbox& toolbox) {
  std::string given = call.id.value_or("");
  call.id = unique_id(own ? given : plain_word(given, longest_call_id), {}, call);
  ids_.insert(*call.id);
  toolbox.send(call);
  awaited_.push_back({std::move(given), {.id = call.id, .name = call.name, .native = call.native}});
}

void History::admit_results(Message& message, const Toolbox& toolbox) {
  std::vector<Awaited> answered;
  for (Part& part : message.parts) {
    if (part.type == PartType::image) {
      const Part* owner = nullptr;
      for (const auto& [id, call] : answered) owner = !part.id || id == part.id ? &call : owner;
      part.id = owner == nullptr ? std::nullopt : owner->id;
      part.name = owner == nullptr ? std::nullopt : owner->name;
    }
    if (part.type != PartType::result) continue;
    if (trim(part.text).empty()) part.text = "(no output)";
    const auto found = std::ranges::find(awaited_, part.id.value_or(""), &Awaited::id);
    if (found == awaited_.end()) {
      part = {.text = concat("An earlier call of the tool ", toolbox.wire_name(part.name.value_or("")),
                             " gave:\n", part.text)};
      continue;
    }
    part.id = found->call.id;
    part.name = found->call.name;
    part.native = found->call.native;
    answered.push_back(std::move(*found));
    awaited_.erase(found);
    message.role = Role::tool;
  }
}

void History::admit(Message& message, const Toolbox& toolbox) {
  const bool assistant = message.role == Role::assistant;
  const bool own = assistant && keeps_reasoning_ && message.model == model_;
  auto& parts = message.parts;
  for (Part& part : parts) {
    if (!own) part.native.reset();
    if (part.type == PartType::image) admit_image(part, keeps_pictures_);
  }
  std::erase_if(parts, [&](const Part& part) {
    if (part.type == PartType::text) return trim(part.text).empty();
    if (part.type == PartType::reasoning) return !own;
    return assistant != (part.type == PartType::call);
  });
  // APIs refuse reasoning that led to nothing.
  while (!parts.empty() && parts.back().type == PartType::reasoning && !is_servers_own(parts.back()))
    parts.pop_back();
  if (!assistant) {
    admit_results(message, toolbox);
    if (parts.empty()) parts.push_back({.text = "(empty)"});
    return;
  }
  awaited_.clear();
  for (Part& part : parts) {
    if (part.type == PartType::call) admit_call(part, own, toolbox);
  }
}

}  // namespace tenon::providers
