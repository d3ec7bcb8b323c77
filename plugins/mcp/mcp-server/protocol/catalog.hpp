// The tools, prompts and resources that a client is served, in MCP's form.
#pragma once

#include <chrono>

#include "common/tool_search.hpp"
#include "protocol/rights.hpp"
#include "tenon/contracts/mcp.hpp"

namespace tenon::mcp {

/// How to call it.
struct Contributed {
  std::string kind;
  std::string name;
  std::string module;
};

struct ServedTool : Contributed {
  Json listed;
  bool read_only = false;
  Output output = Output::result;
  /// The host checks its results against a schema of an object.
  bool is_checked = false;
};

struct ServedPrompt : Contributed {
  Prompt prompt;
};

struct ServedResource : Contributed {
  Resource resource;
  bool is_template() const { return contains(resource.uri, "{"); }
};

struct Catalog {
  std::map<std::string, ServedTool, std::less<>> tools;
  std::map<std::string, ServedPrompt, std::less<>> prompts;
  std::vector<ServedResource> resources;
  /// The names in tools/list. Where that lacks some, it has these two, which find and call them.
  std::vector<std::string> listed;
  std::vector<Json> helpers;
  std::vector<tool_search::Tool> searched;
  /// For "tools", "prompts" and "resources": it changes when that list does.
  std::map<std::string, std::size_t> stamps;
  /// A module may declare more on demand.
  bool has_more = false;
};

/// Modules reload while the host runs, so a catalog is kept only briefly.
class Catalogs {
 public:
  explicit Catalogs(const Link& link) : link_(link) {}

  Result<std::shared_ptr<const Catalog>> of(const Rights& rights);
  /// With what modules declare on demand: all of it, or what has that name.
  Result<std::shared_ptr<const Catalog>> demanding(const Rights& rights, std::optional<std::string> name);

 private:
  using Clock = std::chrono::steady_clock;

  Link link_;
  std::mutex mutex_;
  std::uint64_t revision_ = 0;
  std::map<std::string, std::pair<Clock::time_point, std::shared_ptr<const Catalog>>> by_view_;
};

}  // namespace tenon::mcp
