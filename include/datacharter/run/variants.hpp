#pragma once

#include "datacharter/record/run.hpp"
#include "datacharter/util/error.hpp"
#include "datacharter/workspace/workspace.hpp"

namespace datacharter::run {

/// A proposed guide that cannot be measured.
class BadProposal : public Error {
public:
  explicit BadProposal(const std::string& reason) : Error("--with-guide: " + reason), m_reason(reason) {}
  /// The reason alone, for a guide that was not proposed with --with-guide.
  const std::string& reason() const { return m_reason; }

private:
  std::string m_reason;
};

/// The variants that the settings ask for. `proposals` are files of guides, and the first of `models` is the one that
/// is scored. Throws when a comparison could only show noise.
record::Design design_variants(const workspace::Workspace& workspace, const util::Strings& proposals,
                               const util::Strings& models);

}  // namespace datacharter::run
