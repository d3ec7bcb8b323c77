// S3's answers are flat XML.
#pragma once

#include <expat.h>

#include <map>
#include <memory>
#include <string>
#include <string_view>

namespace tenon::storage {

/// The text of each element, by its name. It is empty unless all of `xml` is well-formed.
inline std::map<std::string, std::string> elements_of(std::string_view xml) {
  struct Reading {
    std::map<std::string, std::string> elements;
    std::string text;
  } reading;
  const std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser(XML_ParserCreate(nullptr),
                                                                       XML_ParserFree);
  if (!parser) throw std::bad_alloc();
  XML_SetUserData(parser.get(), &reading);
  XML_SetElementHandler(
      parser.get(),
      [](void* self, const char* /*name*/, const char** /*attributes*/) {
        static_cast<Reading*>(self)->text.clear();
      },
      [](void* self, const char* name) {
        auto& [elements, text] = *static_cast<Reading*>(self);
        elements[name] = std::exchange(text, {});
      });
  XML_SetCharacterDataHandler(parser.get(), [](void* self, const char* text, int size) {
    static_cast<Reading*>(self)->text.append(text, static_cast<std::size_t>(size));
  });
  // S3 keeps a slow answer's connection alive with spaces.
  xml.remove_prefix(std::min(xml.find('<'), xml.size()));
  if (XML_Parse(parser.get(), xml.data(), static_cast<int>(xml.size()), 1) != XML_STATUS_OK) return {};
  return std::move(reading.elements);
}

}  // namespace tenon::storage
