#include <set>

#include "cli/builtin/contributions.hpp"

namespace tenon::runtime {
namespace {

enum class GraphFormat : std::uint8_t { tree, dot, mermaid };
constexpr auto names_of(GraphFormat /*any*/) {
  return std::array{"tree", "dot", "mermaid"};
}

struct GraphInput {
  GraphFormat format = GraphFormat::tree;
  static constexpr auto fields =
      tenon::fields(field("format", &GraphInput::format, "How to draw it").defaulted());
};

struct GraphNode {
  std::string name;
  std::string version;  ///< Empty for one that is required but not installed.
  std::string state;
  std::vector<std::string> required;
  std::vector<std::string> optional;
  static constexpr auto fields =
      tenon::fields(field("name", &GraphNode::name), field("version", &GraphNode::version),
                    field("state", &GraphNode::state), field("requires", &GraphNode::required),
                    field("optional", &GraphNode::optional));
};

class Graph {
 public:
  explicit Graph(const Catalog& catalog) {
    for (const Module* module : catalog.boot_order()) {
      if (module->is_host()) continue;
      GraphNode node{std::string(module->name), std::string(module->manifest().version),
                     std::string(name_of(module->state()))};
      for (const auto& it : module->manifest().requirements)
        (it.optional ? node.optional : node.required).emplace_back(it.name);
      add(std::move(node));
    }
    for (std::size_t from = 0, installed = nodes_.size(); from < installed; ++from) {
      for (const bool optional : {false, true}) {
        for (const auto& name : std::vector(optional ? nodes_[from].optional : nodes_[from].required)) {
          if (!numbers_.contains(name)) add({name, "", "missing"});
          edges_[from].push_back({numbers_[name], optional});
        }
      }
    }
  }

  const std::vector<GraphNode>& nodes() const { return nodes_; }

  std::string tree() const {
    std::set<std::size_t> needed;
    for (const auto& edges : edges_) {
      for (const Edge& edge : edges) needed.insert(edge.to);
    }
    std::string text;
    std::set<std::size_t> shown;
    // The second round reaches the modules that only a cycle leads to.
    for (const bool tops : {true, false}) {
      for (std::size_t i = 0; i < nodes_.size(); ++i) {
        if (!shown.contains(i) && !(tops && needed.contains(i))) add_branch(text, {i, false}, "", shown);
      }
    }
    return text;
  }

  std::string dot() const {
    std::string text = "digraph modules {\n  node [shape=box];\n";
    for (std::size_t i = 0; i < nodes_.size(); ++i)
      text += concat("  ", dump(nodes_[i].name), " [label=", dump(label(i)), "];\n");
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      for (const auto& [to, optional] : edges_[i]) {
        text += concat("  ", dump(nodes_[i].name), " -> ", dump(nodes_[to].name),
                       optional ? " [style=dashed]" : "", ";\n");
      }
    }
    return text + "}\n";
  }

  /// Nodes are numbered, since a name such as `end` is a keyword there.
  std::string mermaid() const {
    std::string text = "graph TD\n";
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      std::string shown = label(i);
      std::ranges::replace_if(shown, [](char letter) { return contains("\"<>\n", {&letter, 1}); }, '\'');
      text += concat("  m", i, "[\"", shown, "\"]\n");
    }
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      for (const auto& [to, optional] : edges_[i])
        text += concat("  m", i, optional ? " -.-> m" : " --> m", to, '\n');
    }
    return text;
  }

 private:
  struct Edge {
    std::size_t to;
    bool optional;
  };

  void add(GraphNode node) {
    numbers_.emplace(node.name, nodes_.size());
    nodes_.push_back(std::move(node));
    edges_.emplace_back();
  }

  std::string label(std::size_t number) const {
    const GraphNode& node = nodes_[number];
    const bool fine = node.state == name_of(State::ready) || node.state == name_of(State::booted);
    return concat(node.name, node.version.empty() ? "" : " ", node.version,
                  fine ? "" : concat(" (", node.state, ')'));
  }

  void add_branch(std::string& text, Edge edge, const std::string& indent,
                  std::set<std::size_t>& shown) const {
    const auto& below = edges_[edge.to];
    const bool again = !shown.insert(edge.to).second && !below.empty();
    text += concat(label(edge.to), edge.optional ? " (optional)" : "", again ? " (see above)\n" : "\n");
    for (std::size_t i = 0; !again && i < below.size(); ++i) {
      const bool last = i + 1 == below.size();
      text += concat(indent, last ? "└── " : "├── ");
      add_branch(text, below[i], concat(indent, last ? "    " : "│   "), shown);
    }
  }

  std::vector<GraphNode> nodes_;
  std::vector<std::vector<Edge>> edges_;
  std::map<std::string, std::size_t> numbers_;
};

Result<std::vector<GraphNode>> draw_graph(const GraphInput& input, Call& call) {
  kernel_of(call).catalog.check_libraries();
  const Graph graph(kernel_of(call).catalog);
  if (call.wants_text()) {
    call.attach(printable(input.format == GraphFormat::tree  ? graph.tree()
                          : input.format == GraphFormat::dot ? graph.dot()
                                                             : graph.mermaid()));
  }
  return graph.nodes();
}

}  // namespace

void add_module_graph_verb(tenon::Module& module) {
  module.verb("module graph", "Draw which module requires which", draw_graph).read_only();
}

}  // namespace tenon::runtime
