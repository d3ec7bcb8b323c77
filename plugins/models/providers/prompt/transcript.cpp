#include "prompt/transcript.hpp"

namespace tenon::providers {
namespace {

/// All of a step that a translation may depend on.
std::string reader_of(const Asked<Step>& asked) {
  return concat(asked.provider, ':', asked.id, '\n', asked.endpoint.base_url);
}

}  // namespace

Pictures pictures_in(std::string_view prompt) {
  Pictures found;
  for (const auto line : split(prompt, '\n')) {
    const Message message = parse_json(line).and_then(decode<Message>).value_or(Message{});
    found.latest |= std::ranges::count(message.parts, PartType::image, &Part::type) > 0;
    if (message.role != Role::assistant) continue;
    found.earlier |= std::exchange(found.latest, false);
    found.latest_start = static_cast<std::size_t>(line.data() - prompt.data());
  }
  return found;
}

Transcript::Transcript(const Api& api, const Asked<Step>& asked)
    : api_(&api), reader_(reader_of(asked)), history_(concat(asked.provider, ':', asked.id)) {}

bool Transcript::leads_to(const Api& api, const Asked<Step>& asked, std::string_view prompt) const {
  return api_ == &api && reader_ == reader_of(asked) && prompt.starts_with(source_);
}

Result<> Transcript::translate(const Asked<Step>& asked, std::string_view prompt) {
  const auto fresh = prompt.substr(source_.size());
  bool first = source_.empty();
  for (const auto line : split(fresh, '\n')) {
    if (trim(line).empty()) continue;
    TENON_TRY(json, parse_json(line, "the prompt"));
    if (std::exchange(first, false)) {
      TENON_TRY(preamble, decode<Preamble>(std::move(json)));
      add_preamble(asked, std::move(preamble));
    } else {
      TENON_TRY(message, decode<Message>(std::move(json)));
      add_message(asked, std::move(message));
    }
  }
  source_ += fresh;
  return {};
}

Result<> Transcript::extend(const Asked<Step>& asked, std::string_view prompt) {
  TENON_CHECK(translate(asked, prompt));
  if (last_) return {};
  return fail(Code::validation, "the prompt has no message", "Send a preamble, and then a message a line.");
}

Result<Transcript> Transcript::without(Omissions omitted, const Api& api, const Asked<Step>& asked,
                                       std::string_view prompt) {
  Transcript transcript(api, asked);
  History& history = transcript.history_;
  history.keep_reasoning(!omitted.reasoning);
  history.keep_pictures(!omitted.earlier_pictures);
  TENON_CHECK(transcript.translate(asked, prompt.substr(0, pictures_in(prompt).latest_start)));
  history.keep_pictures(!omitted.latest_pictures);
  TENON_CHECK(transcript.extend(asked, prompt));
  history.keep_reasoning(true);
  history.keep_pictures(true);
  return transcript;
}

void Transcript::add_item(std::string_view item) {
  if (!turns_.empty()) turns_ += ',';
  turns_ += item;
}

void Transcript::add_preamble(const Asked<Step>& asked, Preamble preamble) {
  // A gateway passes schemas on as they are.
  toolbox_ = Toolbox(preamble.tools, contains(asked.id, "gemini") ? Dialect::gemini : api_->tool_dialect);
  if (trim(preamble.system).empty()) preamble.system.clear();
  const Json members = api_->preamble(asked, preamble);
  for (const auto& [key, value] : members.items()) {
    if (key == api_->turns_key) {
      for (const Json& item : value) add_item(dump(item));
    } else {
      preamble_bytes_ += (members_[key] = dump(value)).size();
    }
  }
}

void Transcript::add_message(const Asked<Step>& asked, Message message) {
  history_.admit(message, toolbox_);
  if (message.parts.empty()) return;
  if (!last_ && message.role == Role::assistant) add_message(asked, {.parts = {{.text = "(continued)"}}});

  // Results come first, and what else a tool's message holds is the user's turn.
  Message words;
  if (message.role == Role::tool) {
    for (Part& part : std::exchange(message.parts, {})) {
      const bool answers = part.type == PartType::result || (part.type == PartType::image && part.id);
      (answers ? message : words).parts.push_back(std::move(part));
    }
    if (api_->results_are_users) message.role = Role::user;
  }
  if (!message.parts.empty()) {
    // Many chat templates refuse two turns of one role.
    if (last_ && last_->role == message.role) {
      turns_.resize(last_start_);
      std::ranges::move(message.parts, std::back_inserter(last_->parts));
    } else {
      last_start_ = turns_.size();
      last_ = std::move(message);
      if (last_->role == Role::user) user_ends_[0] = user_ends_[1];
    }
    for (const std::string& item : api_->turn(asked, *last_)) add_item(item);
    if (last_->role == Role::user) user_ends_[1] = turns_.size();
  }
  if (!words.parts.empty()) add_message(asked, std::move(words));
}

std::string Transcript::request_body(const Asked<Step>& asked) const {
  Json options = api_->options(asked);
  const Json extra = asked.endpoint.body.value_or(Json::object());
  for (const auto& [key, value] : extra.items()) {
    // The rare member that the settings change too is parsed again. Their tools join the registry's.
    if (const auto found = members_.find(key); found != members_.end())
      options[key] = parse_json(found->second).value_or(Json());
    if (key == "tools" && options[key].is_array() && value.is_array()) {
      options[key].insert(options[key].end(), value.begin(), value.end());
    } else {
      options.merge_patch({{key, value}});
    }
  }
  options.erase(std::string(api_->turns_key));

  std::string body = "{";
  body.reserve(preamble_bytes_ + turns_.size() + 1024);
  const auto add_key = [&](std::string_view key) -> std::string& { return body += dump(key) + ':'; };
  for (const auto& [key, value] : options.items()) (add_key(key) += dump(value)) += ',';
  for (const auto& [key, text] : members_) {
    if (!extra.contains(key)) (add_key(key) += text) += ',';
  }
  add_key(api_->turns_key) += '[';
  // The older mark is where the last step wrote the cache, so it hits however many blocks have come since.
  std::size_t done = 0;
  for (const std::size_t end : user_ends_) {
    if (end == 0 || api_->cache_mark.empty()) continue;
    const std::size_t inside = end - std::string_view("}]}").size();
    (body.append(turns_, done, inside - done) += ',') += api_->cache_mark;
    done = inside;
  }
  body.append(turns_, done) += "]}";
  return body;
}

void Transcript::receive(Message& answer) const {
  history_.identify(answer);
  for (Part& part : answer.parts) {
    if (part.type == PartType::call) toolbox_.receive(part);
  }
}

}  // namespace tenon::providers
