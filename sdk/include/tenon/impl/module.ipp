// The bodies of module.hpp.
#pragma once

#include "tenon/module.hpp"

namespace tenon {

std::string Module::tool_name_of(std::string verb) {
  std::ranges::replace_if(verb, [](char letter) { return letter == ' ' || letter == '-'; }, '_');
  return verb;
}

Declaration<> Module::fragment(std::string_view title, int priority, std::string_view text) {
  return data("agentsMd", std::string(title)).set("title", title).set("priority", priority).set("text", text);
}

Declaration<> Module::ro_hint(std::string_view glob, std::string_view hint) {
  return data("roHint", std::string(glob)).set("path", glob).set("hint", hint);
}

Declaration<> Module::data(std::string kind, std::string name, Json descriptor) {
  auto& declared = add(std::move(kind), std::move(name));
  declared.descriptor = std::move(descriptor);
  return Declaration<>(declared);
}

void Module::init(Init function) {
  inits_.push_back(std::move(function));
}

Json Module::describe(std::size_t first) {
  Json description(Json::value_t::object);
  Json& list = description["contributions"] = Json(Json::value_t::array);
  for (std::size_t i = first; i < declared_.size(); ++i) {
    list.push_back(describe_one(i));
    const auto& declared = declared_[i];
    if (declared.tool_name.empty()) continue;
    list.push_back(descriptor_of(declared, "tool", declared.tool_name, declared.name));
  }
  return description;
}

Json Module::describe_one(std::size_t number) {
  auto& declared = declared_.at(number);
  if (declared.add_types != nullptr) std::exchange(declared.add_types, nullptr)(declared);
  return descriptor_of(declared, declared.kind, declared.name, declared.tool_name);
}

detail::Declared& Module::add(std::string kind, std::string name) {
  return declared_.emplace_back(detail::Declared{std::move(kind), std::move(name)});
}

Json Module::descriptor_of(const detail::Declared& declared, const std::string& kind, const std::string& name,
                           const std::string& twin) {
  Json descriptor = declared.descriptor;
  const Json& own = kind == "tool" || kind == "service" ? declared.tool_only : declared.verb_only;
  if (own.is_object()) descriptor.update(own);
  descriptor["kind"] = kind;
  descriptor["name"] = name;
  if (!twin.empty()) descriptor["twin"] = twin;
  if (declared.handler) descriptor["handler"] = true;
  return descriptor;
}

}  // namespace tenon
