#include "kernel/agents_md/compose.hpp"

#include <numeric>

#include "tenon/support/encoding.hpp"

namespace tenon::runtime {
namespace {

constexpr std::size_t notice_room = 200;
constexpr std::string_view cut_mark = "\n[The rest is cut.]\n\n";

/// With LF line ends, and a blank line after it.
std::string part_text(const Part& part) {
  std::string_view body = part.body;
  body = body.substr(0, body.find_last_not_of(" \t\r\n") + 1);
  body.remove_prefix(std::min(body.size(), body.find_first_not_of("\r\n")));
  if (body.empty()) return {};
  std::string text = part.title.empty() ? "" : concat("## ", part.title, "\n\n");
  for (auto line : split(body, '\n'))
    text.append(line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0))) += '\n';
  return text + '\n';
}

/// The whole lines that fit, with an open code fence closed. Empty where too little would be left.
std::string start_of(std::string_view text, std::size_t room) {
  constexpr std::size_t least = 256;
  constexpr std::string_view fence = "```\n";
  if (room < least) return {};
  auto kept = utf8_prefix(text, room - cut_mark.size() - fence.size() - 1);
  if (const auto end = kept.rfind('\n'); end != std::string_view::npos && end > kept.size() / 2)
    kept = kept.substr(0, end);
  const auto fences =
      std::ranges::count_if(split(kept, '\n'), [](auto line) { return line.starts_with("```"); });
  return concat(kept, '\n', fences % 2 == 1 ? fence : "", cut_mark);
}

template <class Key>
std::vector<std::size_t> order_by(std::size_t count, Key key) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair(key(i), i); });
  return order;
}

/// Keeps the most specific parts that fit, and the start of the most specific one that does not.
std::string fit_budget(const std::vector<Part>& parts, std::vector<std::string>& texts,
                       std::vector<bool>& dropped, std::size_t budget) {
  std::size_t room = budget - std::min(budget, notice_room);
  std::vector<std::size_t> losers;
  for (const auto i :
       order_by(parts.size(), [&](auto n) { return std::pair(-parts[n].specificity, parts[n].priority); })) {
    const bool outranked = !losers.empty() && parts[i].specificity < parts[losers.front()].specificity;
    if (texts[i].size() <= room && (!outranked || texts[i].empty())) {
      room -= texts[i].size();
    } else {
      losers.push_back(i);
    }
  }
  std::vector<std::string> names;
  for (const auto i : losers) {
    texts[i] = i == losers.front() ? start_of(texts[i], room) : "";
    dropped[i] = true;
    names.push_back(concat(texts[i].empty() ? "" : "the end of ",
                           parts[i].title.empty() ? parts[i].module : parts[i].title));
  }
  const auto opening = concat("> Dropped to fit the size budget of ", budget, " bytes: ");
  const auto list = join(names, "; ");
  const auto shown = utf8_prefix(list, notice_room - opening.size() - 5);
  return concat(opening, shown, shown.size() < list.size() ? "..." : ".", "\n\n");
}

}  // namespace

host::AgentsMd compose_agents_md(const std::vector<Part>& parts, std::size_t budget) {
  std::vector<std::string> texts;
  std::size_t total = 0;
  texts.reserve(parts.size());
  for (const Part& part : parts) total += texts.emplace_back(part_text(part)).size();
  std::vector<bool> dropped(parts.size());
  // The last blank line is not kept, hence the 1.
  const std::string notice = total > budget + 1 ? fit_budget(parts, texts, dropped, budget) : "";

  host::AgentsMd document;
  for (const auto i : order_by(parts.size(), [&](auto n) { return parts[n].priority; })) {
    if (texts[i].empty() && !dropped[i]) continue;
    document.text += texts[i];
    document.sections.push_back(
        {parts[i].module, parts[i].title, parts[i].priority, texts[i].size(), dropped[i]});
  }
  document.text += notice;
  if (!document.text.empty()) document.text.pop_back();
  return document;
}

}  // namespace tenon::runtime
