#pragma once

#include "datacharter/report/json_parts.hpp"
#include "datacharter/report/redactor.hpp"
#include "datacharter/serve/reply.hpp"
#include "datacharter/store/history.hpp"

namespace datacharter::serve {

/// How many of its trials came to each verdict.
record::Tally finished_trials(const record::Run& run);

/// The stored runs, as the API gives them. Each request opens its own, which also marks the runs that have died.
/// A `run` is an id, the start of one, or "last"; one that is not there is rejected with 404.
class Results {
public:
  Results(const std::filesystem::path& root, report::Disclosure disclosure)
      : m_root(root), m_disclosure(disclosure), m_history(root) {}

  std::string resolve(const std::string& run);
  record::Run load(const std::string& run) { return m_history.load(resolve(run)); }

  Json list(size_t offset, size_t limit);
  Json view(const std::string& run);
  Json progress(const std::string& run);
  Json accuracy();
  Json diff(const std::string& earlier, const std::string& later);

  // All that follows is evidence.
  /// `name` is ID or SUITE/ID.
  Json transcripts(const std::string& run, const std::string& name);
  Json log(const std::string& run, const std::string& name, const std::string& stage);
  Json artifacts(const std::string& run);
  net::Outgoing artifact(const std::string& run, const std::string& name);
  net::Outgoing zip(const std::string& run);

private:
  bool has_evidence() const { return m_disclosure == report::Disclosure::evidence; }
  Json redacted(Json json) const;
  /// As a command that is shown to the caller should name it.
  std::string workspace_path() const;
  std::map<std::string, std::filesystem::path> captures(const std::string& run);

  std::filesystem::path m_root;
  report::Disclosure m_disclosure;
  store::History m_history;
};

}  // namespace datacharter::serve
