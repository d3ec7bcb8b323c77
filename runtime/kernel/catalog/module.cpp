#include "kernel/catalog/module.hpp"

#include "common/script_sources.hpp"
#include "kernel/catalog/record.hpp"
#include "tenon/support/file.hpp"

namespace tenon::runtime {

void Module::rule_out(State state, std::string reason, std::string hint) {
  const std::scoped_lock lock(mutex_);
  if (problem_) return;
  problem_ = std::make_unique<Error>(Error{Code::unavailable, std::move(reason), std::move(hint)});
  state_.store(state, std::memory_order_release);
}

bool Module::follow_needs() {
  // Only a lazy requirement can fail this late, and the calls to that one say so.
  if (state() == State::booted) return true;
  for (const auto& [needed, optional] : needs) {
    if (optional || needed->usable() || !usable()) continue;
    // Names the root cause once, however long the chain is.
    const Module* cause = needed;
    while (cause->state() == State::skipped) {
      const auto broken = std::ranges::find_if(
          cause->needs, [](const Need& need) { return !need.optional && !need.module->usable(); });
      cause = broken->module;
    }
    const bool disabled = cause->state() == State::disabled;
    rule_out(State::skipped,
             concat("it requires '", needed->name, "', which ",
                    cause == needed ? "" : concat("depends on '", cause->name, "', which "),
                    disabled ? "is disabled: " : "failed: ", cause->problem().message),
             cause->problem().hint);
  }
  return usable();
}

Error Module::unavailable() const {
  return {Code::unavailable,
          concat("module '", name,
                 state() == State::disabled ? "' is disabled: " : "' cannot boot: ", problem().message),
          problem().hint};
}

const Result<Json>& Module::document() const {
  const std::scoped_lock lock(mutex_);
  if (!revision_) {
    const auto file = folder() / "module.json";
    revision_ = std::make_unique<Revision>(Revision{manifest_text(folder()).and_then(
        [&](const std::string& text) { return parse_json(text, file.native(), {.comments = true}); })});
  }
  return revision_->document;
}

Result<Json> Module::settings_schemas() const {
  if (auto recorded = recorded_part(installed.load()->parts, 0)) return std::move(*recorded);
  return document().map([](const Json& whole) { return member(whole, "settings"); });
}

Result<Json> Module::descriptor(std::size_t place) const {
  if (auto recorded = recorded_part(installed.load()->parts, place + 1)) return std::move(*recorded);
  return document().map([&](const Json& whole) { return descriptor_in(whole, place); });
}

Result<std::unique_ptr<Revision>> Module::read_again() const {
  auto fresh = std::make_unique<Revision>();
  fresh->parent = installed.load()->parent;
  fresh->subfolder = installed.load()->subfolder;
  fresh->installed = {fresh->parent, fresh->subfolder};
  fresh->record = record_manifest(fresh->installed.folder(), fresh->document);
  TENON_CHECK(fresh->document);
  RecordReader(fresh->record)(fresh->installed.manifest);
  return fresh;
}

void Module::revise(std::unique_ptr<Revision> fresh) {
  const std::scoped_lock lock(mutex_);
  fresh->older = std::move(revision_);
  revision_ = std::move(fresh);
  installed = &revision_->installed;
}

}  // namespace tenon::runtime
