// A server's tools, as far as they can be used, and the file that remembers them.
#pragma once

#include "common/mcp_settings.hpp"

namespace tenon::mcp {

struct RemoteTool {
  std::string name;
  std::string description;
  Json input_schema;
  std::optional<Json> output_schema;
  static constexpr auto fields = tenon::fields(
      field("name", &RemoteTool::name), field("description", &RemoteTool::description),
      field("inputSchema", &RemoteTool::input_schema), field("outputSchema", &RemoteTool::output_schema));
};

struct ToolCatalog {
  std::string revision;
  std::vector<RemoteTool> tools;
  static constexpr auto fields =
      tenon::fields(field("revision", &ToolCatalog::revision), field("tools", &ToolCatalog::tools));
};

/// A faulty one is left out with a warning. What a tool claims of its effects is not kept.
std::vector<RemoteTool> usable_tools(const Link& link, const std::string& server, bool over_http,
                                     const std::vector<Json>& listed);

/// There is one for each entry's content, so a changed entry starts without.
class CatalogFile {
 public:
  CatalogFile(const Instance& instance, const ServerEntry& entry);

  /// The catalog; or, for a few minutes after a server has hung, that error; or nothing.
  std::optional<Result<ToolCatalog>> read() const;
  void write(const Result<ToolCatalog>& outcome) const;

 private:
  std::filesystem::path path_;
};

/// Sixteen hexadecimal digits that stand for the text, in every build.
std::string short_digest(std::string_view text);

}  // namespace tenon::mcp
