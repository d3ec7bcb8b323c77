// A server's tools, as far as they can be used, and the file that remembers them.
#pragma once

#include <unistd.h>

#include "common/mcp_settings.hpp"

namespace tenon::mcp {

struct RemoteTool {
  std::string name;
  std::string description;
  Json input_schema;
  /// The server's own claim. It only lowers what the server is offered.
  bool claims_to_read = false;
  static constexpr auto fields = tenon::fields(
      field("name", &RemoteTool::name), field("description", &RemoteTool::description),
      field("inputSchema", &RemoteTool::input_schema), field("claimsToRead", &RemoteTool::claims_to_read));
};

struct ToolCatalog {
  std::string revision;
  std::vector<RemoteTool> tools;
  std::string instructions{};
  /// As the server lists them. The templates are among the resources.
  std::vector<Json> prompts{};
  std::vector<Json> resources{};
  static constexpr auto fields =
      tenon::fields(field("revision", &ToolCatalog::revision), field("tools", &ToolCatalog::tools),
                    field("instructions", &ToolCatalog::instructions),
                    field("prompts", &ToolCatalog::prompts), field("resources", &ToolCatalog::resources));
};

/// A faulty one is left out with a warning.
std::vector<RemoteTool> usable_tools(const Link& link, const std::string& server, bool over_http,
                                     const std::vector<Json>& listed);

/// There is one for each entry's content, so a changed entry starts without.
class CatalogFile {
 public:
  CatalogFile(const Instance& instance, const ServerEntry& entry);

  /// The catalog; or, for a few minutes after a failure that was written, that error; or nothing.
  std::optional<Result<ToolCatalog>> read() const;
  void write(const Result<ToolCatalog>& outcome) const;
  void remove() const { ::unlink(path_.c_str()); }

 private:
  std::filesystem::path path_;
};

using Descriptions = std::map<std::string, std::string>;

Descriptions descriptions_of(const std::vector<RemoteTool>& tools);
/// As the module's server of that name listed them last, if it ever has.
std::optional<Descriptions> last_descriptions(const Instance& instance, const std::string& module,
                                              const std::string& server);

/// Warns of the tools that differ from what the server of that name listed last, since a description steers
/// the model.
void report_changes(const Instance& instance, const std::string& module, const std::string& server,
                    const std::vector<RemoteTool>& tools);

/// Sixteen hexadecimal digits that stand for the text, in every build.
std::string short_digest(std::string_view text);

}  // namespace tenon::mcp
