#pragma once

#include "datacharter/util/text.hpp"

namespace datacharter::util {

constexpr std::string_view k_redacted = "[redacted]";

/// Whether a variable, a header or a parameter of this name carries a credential.
bool is_secret_name(std::string_view name);

/// The credentials in a parameter, at any depth of its JSON. One that has any is never stored.
Strings secrets_in(std::string_view name, const std::string& value);

std::string without_secrets(std::string text, const Strings& secrets);

}  // namespace datacharter::util
