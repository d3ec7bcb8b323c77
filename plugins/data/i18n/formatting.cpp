// The service i18n.format, and its verb.
#include "catalogs.hpp"
#include "message.hpp"
#include "tags.hpp"

namespace tenon::i18n {
namespace {

/// Reading them all for each message would cost more than the message.
class Shelf {
 public:
  Result<std::shared_ptr<const Catalogs>> current(const Link& link) {
    const std::scoped_lock lock(mutex_);
    // A module may have been reloaded.
    if (const auto now = std::chrono::steady_clock::now();
        !catalogs_ || now - read_ > std::chrono::seconds(1)) {
      TENON_TRY(fresh, read_catalogs(link));
      catalogs_ = std::make_shared<const Catalogs>(std::move(fresh));
      read_ = now;
    }
    return catalogs_;
  }

 private:
  std::mutex mutex_;
  std::shared_ptr<const Catalogs> catalogs_;
  std::chrono::steady_clock::time_point read_;
};

std::string usual_locale(const Instance& instance) {
  if (const Json& set = instance.setting("i18n.locale"); set.is_string()) return set;
  for (const char* name : {"LC_ALL", "LC_MESSAGES", "LANG"}) {
    if (const char* value = std::getenv(name); value != nullptr && *value != '\0') return value;
  }
  return "";
}

Result<std::string> format_for(const std::string& module, const Wanted& wanted, const Call& call,
                               const Json& context) {
  const Instance& instance = call.instance();
  TENON_TRY(all, call.state<Shelf>().current(instance));
  if (!all->contains(module))
    return fail(Code::not_found, concat("module '", module, "' has no messages"),
                "Add a contribution of the kind `messages`.");
  const auto& own = all->at(module);
  TENON_CHECK(own);
  auto tags = preferred_tags(wanted.locale.value_or(std::string(text_of(context, locale_key))));
  if (tags.empty()) tags = preferred_tags(usual_locale(instance));
  for (const Json& tag : instance.setting("i18n.fallback"))
    tags.push_back(normal_tag(tag.get<std::string>()));
  tags.push_back(own->default_tag);
  for (const auto& tag : tags) {
    for (const auto& wider : wider_tags(tag)) {
      const auto catalog = own->by_tag.find(wider);
      if (catalog == own->by_tag.end() || !catalog->second.messages.contains(wanted.key)) continue;
      // The words are those of `de`, and the numbers may still be those of de-CH.
      auto text = format_message(catalog->second.messages.at(wanted.key), tag, wanted.arguments);
      if (!text)
        text.error().message = concat("the message '", wanted.key, "' (", wider, ") of module '", module,
                                      "': ", text.error().message);
      return text;
    }
  }
  return fail(Code::not_found, concat("module '", module, "' has no message '", wanted.key, "'"),
              concat("Add it to its messages for ", own->default_tag, '.'));
}

struct Trial : Wanted {
  std::string module;
  static constexpr auto fields = std::tuple_cat(
      tenon::fields(field("module", &Trial::module).positional().format("module-name")), Wanted::fields);
};

}  // namespace

void add_formatting(Module& module) {
  module.state<Shelf>();
  module
      .service(format,
               [](const Wanted& wanted, Call& call) {
                 const CallInfo info = call.info();
                 return format_for(info.from.value_or(""), wanted, call, info.context);
               })
      .read_only()
      .serves_confined();
  module
      .verb("i18n format", "Show one of a module's messages",
            [](const Trial& trial, Call& call) {
              return format_for(trial.module, trial, call, call.info().context);
            })
      .read_only();
}

}  // namespace tenon::i18n
