#include "datacharter/util/secrets.hpp"

#include <nlohmann/json.hpp>

#include "datacharter/util/json.hpp"
#include "datacharter/util/regex.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::util {

bool is_secret_name(std::string_view name) {
  const std::string lowered = lower(name);
  // max_tokens and tokenizer are settings.
  static const Regex secret(
      "auth|key|secret|passw|passphrase|(\\b|_)pass(\\b|_)|credential|webhook|cookie|token(?!s|iz|_ids|_healing)");
  return secret.search(printable(lowered)).has_value();
}

Strings secrets_in(std::string_view name, const std::string& value) {
  const Json parsed = parse_json(value);
  Strings secrets;
  if (parsed.is_structured()) {
    // Whatever is under a secret's name is secret. Elsewhere, a JSON schema's {"key": {"type": ...}} is not.
    for (const auto& [key, child] : parsed.items()) {
      const bool named = is_secret_name(name) || (child.is_string() && is_secret_name(key));
      std::ranges::move(secrets_in(named ? "secret" : "", dump(child)), std::back_inserter(secrets));
    }
  } else if (const std::string text = parsed.is_string() ? parsed.get<std::string>() : value;
             is_secret_name(name) || text.starts_with("Bearer ")) {
    secrets.push_back(text.starts_with("Bearer ") ? text.substr(7) : text);
  }
  return secrets;
}

std::string without_secrets(std::string text, const Strings& secrets) {
  for (const auto& secret : secrets) text = replace_all(text, secret, k_redacted);
  return text;
}

}  // namespace datacharter::util
