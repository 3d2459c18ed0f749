#pragma once

#include <cstdint>

#include "datacharter/util/error.hpp"

namespace datacharter::intake {

/// What an upload is turned down with.
class Refusal : public Error {
public:
  enum class Kind : uint8_t { malformed, unknown, conflict, too_large, bad_archive, no_room };

  Refusal(Kind kind, const std::string& message) : Error(message), m_kind(kind) {}
  Kind kind() const { return m_kind; }

private:
  Kind m_kind;
};

}  // namespace datacharter::intake
