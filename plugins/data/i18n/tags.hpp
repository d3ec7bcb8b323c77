// Language tags, and the order in which they are tried.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon::i18n {

/// pt-BR for pt_br, PT-br and pt_BR.UTF-8. Empty for what is no tag, such as C and *.
std::string normal_tag(std::string_view text);

/// The tags of a list as in Accept-Language, the most wanted first.
std::vector<std::string> preferred_tags(std::string_view list);

/// The tag and its wider forms: zh-TW, zh-Hant-TW, zh-Hant. It never leads to another script.
std::vector<std::string> wider_tags(const std::string& tag);

}  // namespace tenon::i18n
