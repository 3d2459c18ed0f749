#pragma once

#include <filesystem>
#include <string>

#include "datacharter/util/json.hpp"
#include "datacharter/util/secrets.hpp"
#include "datacharter/util/text.hpp"

namespace datacharter::report {

/// Takes secrets out of what is to be handed on: those that the environment and the workspace's `.env` hold, and
/// text in the shape of a well-known credential.
class Redactor {
public:
  explicit Redactor(const std::filesystem::path& workspace_root);

  std::string redact(std::string text) const;
  /// Without email addresses, phone numbers and ids too.
  std::string for_sharing(std::string text) const;
  /// In every string of it.
  void redact_strings(Json& json) const;
  /// For bytes that cannot be edited.
  bool has_known_secret(std::string_view bytes) const;

private:
  util::Secrets m_secrets;
};

}  // namespace datacharter::report
