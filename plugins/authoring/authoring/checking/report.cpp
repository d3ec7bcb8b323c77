#include "checking/report.hpp"

#include "tenon/support/encoding.hpp"

namespace tenon::authoring {

Report::Report() {
  for (std::size_t i = 0; i < names_of(Topic{}).size(); ++i) checks.push_back({static_cast<Topic>(i)});
}

void Report::ran(Topic topic) {
  Standing& standing = checks[static_cast<std::size_t>(topic)].status;
  standing = std::max(standing, Standing::passed);
}

void Report::fault(Topic topic, std::string message, std::string hint) {
  add(topic, {Severity::error, std::move(message), std::move(hint)});
  status = checks[static_cast<std::size_t>(topic)].status = Standing::failed;
}

void Report::warn(Topic topic, std::string message, std::string hint) {
  add(topic, {Severity::warning, std::move(message), std::move(hint)});
}

void Report::add(Topic topic, Finding finding) {
  ran(topic);
  auto& findings = checks[static_cast<std::size_t>(topic)].findings;
  if (std::ranges::find(findings, finding.message, &Finding::message) == findings.end())
    findings.push_back(std::move(finding));
}

std::string report_text(const Report& report) {
  std::string text;
  for (const Check& check : report.checks) {
    text += concat(std::array{"skipped  ", "passed   ", "FAILED   "}[static_cast<std::size_t>(check.status)],
                   name_of(check.name), '\n');
    for (const Finding& it : check.findings)
      text += concat("  ", name_of(it.severity), ": ", it.message, "\n  hint: ", it.hint, '\n');
  }
  return printable(concat(text, '\n', report.name, ' ', name_of(report.status), ", after ", report.calls,
                          report.calls == 1 ? " call" : " calls", " to its handlers.\n"));
}

std::string label_of(const Json& descriptor) {
  return concat("the ", text_of(descriptor, "kind"), " '", text_of(descriptor, "name"), "'");
}

}  // namespace tenon::authoring
