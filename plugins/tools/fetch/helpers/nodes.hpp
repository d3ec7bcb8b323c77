// Questions about gumbo's tree.
#pragma once

#include <gumbo.h>

#include <span>

#include "tenon/support/text.hpp"

namespace tenon::fetching {

using Node = GumboNode;

/// Deeper than this a page is taken as plain text, so that no recursion overflows.
inline constexpr int deepest_node = 200;

inline bool is_element(const Node& node) {
  return node.type == GUMBO_NODE_ELEMENT;
}

inline bool is_text(const Node& node) {
  return node.type == GUMBO_NODE_TEXT || node.type == GUMBO_NODE_WHITESPACE || node.type == GUMBO_NODE_CDATA;
}

inline std::string_view tag_of(const Node& node) {
  return is_element(node) ? gumbo_normalized_tagname(node.v.element.tag) : "";
}

inline bool is_one_of(const Node& node, std::string_view tags_between_spaces) {
  return !tag_of(node).empty() && contains(tags_between_spaces, concat(' ', tag_of(node), ' '));
}

inline std::span<const Node* const> children_of(const Node& node) {
  if (!is_element(node)) return {};
  return {reinterpret_cast<const Node* const*>(node.v.element.children.data), node.v.element.children.length};
}

inline const char* attribute_of(const Node& node, const char* name, const char* otherwise = "") {
  const auto* found = is_element(node) ? gumbo_get_attribute(&node.v.element.attributes, name) : nullptr;
  return found != nullptr ? found->value : otherwise;
}

/// What a reader does not see, or skips. Unseen text is where instructions for a model get planted.
inline bool is_left_out(const Node& node) {
  std::string style = lower_case(attribute_of(node, "style"));
  std::erase(style, ' ');
  return is_one_of(node,
                   " head script style noscript svg canvas iframe object nav select button datalist ") ||
         attribute_of(node, "hidden", nullptr) != nullptr ||
         std::string_view(attribute_of(node, "aria-hidden")) == "true" ||
         std::string_view(attribute_of(node, "role")) == "navigation" || contains(style, "display:none") ||
         contains(style, "visibility:hidden");
}

/// In the page's order. `visit` says whether to look inside.
template <class Visit>
void walk(const Node& top, Visit visit) {
  for (std::vector<const Node*> pending{&top}; !pending.empty();) {
    const Node& node = *pending.back();
    pending.pop_back();
    if (const auto inner = children_of(node); visit(node))
      pending.insert(pending.end(), inner.rbegin(), inner.rend());
  }
}

inline const Node* first_within(const Node& top, std::string_view tags) {
  const Node* found = nullptr;
  walk(top, [&](const Node& node) {
    if (found == nullptr && &node != &top && is_one_of(node, tags)) found = &node;
    return found == nullptr && tag_of(node) != "svg";
  });
  return found;
}

inline std::string text_within(const Node& top) {
  std::string text;
  walk(top, [&](const Node& node) {
    if (is_text(node)) text += node.v.text.text;
    if (tag_of(node) == "br") text += '\n';
    return !is_left_out(node);
  });
  return text;
}

}  // namespace tenon::fetching
