#include "datacharter/report/redactor.hpp"

#include <nlohmann/json.hpp>

#include "datacharter/govern/sharing.hpp"
#include "datacharter/util/error.hpp"
#include "datacharter/util/files.hpp"
#include "datacharter/util/process.hpp"
#include "datacharter/util/regex.hpp"
#include "datacharter/workspace/variables.hpp"

namespace datacharter::report {

namespace fs = std::filesystem;

namespace {

/// The first group of each match. A search has a time limit, so a long text is searched in overlapping pieces.
util::Strings find_all(const util::Regex& regex, std::string_view text) {
  constexpr size_t k_piece = 32'768;
  const auto whole_characters = [&](size_t at) {
    while (at < text.size() && (text[at] & 0xC0) == 0x80) ++at;
    return std::min(at, text.size());
  };
  util::Strings found;
  for (size_t at = 0; at < text.size(); at += k_piece / 2) {
    const size_t start = whole_characters(at);
    std::string_view rest = text.substr(start, whole_characters(at + k_piece) - start);
    while (const auto match = regex.search(rest)) {
      found.push_back((*match)[1]);
      rest.remove_prefix(rest.find((*match)[0]) + (*match)[0].size());
    }
    if (at + k_piece >= text.size()) break;
  }
  return found;
}

util::Strings find_in_file(const char* pattern, const fs::path& file) {
  return fs::is_regular_file(file) ? find_all(util::Regex(pattern), util::read_text(file, 32)) : util::Strings();
}

util::Strings credentials_in(std::string_view text) {
  // A key may follow a word of a script without spaces, or an escape such as \n in JSON within a string.
  static const util::Regex shapes(
      R"((?|(?<![A-Za-z0-9_](?<!\\[nrt]))(?|((?:sk|rk|xox[a-z]|glpat)-[\w-]{16,}|(?:gh[pousr]|github_pat|hf)_\w{20,})"
      R"(|A[KS]IA[A-Z0-9]{16})|(?:Bearer|Basic) (?=[A-Za-z]*[0-9=])([\w.~+/=-]{16,}))|://[^\s/:@]{0,200}:([^\s/@]{1,200})@)"
      R"(|hooks\.slack\.com/(\w+/[\w/]+)|(-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\w+/=\\]+)))");
  return find_all(shapes, text);
}

}  // namespace

Redactor::Redactor(const fs::path& workspace_root) {
  const util::Strings in_charter =
      find_in_file(R"((?:password|secret|key_id|token)["']?\s*:\s*["']?\$\{(\w+)\})", workspace_root / "charter.yaml");
  util::Strings names = find_in_file(R"((?m)^[ \t]*(?:export\s+)?(\w+)[ \t]*=)", workspace_root / ".env");
  for (const auto& [name, value] : util::whole_environment()) names.push_back(name);
  workspace::Variables variables(workspace_root);
  util::Strings unused;
  for (const auto& name : names) {
    std::string value(util::trim(util::environment(name)));
    try {
      if (value.empty()) value = variables.expand("${" + name + "}", unused);
    } catch (const Error&) {
      continue;  // It has no value that a run could have used.
    }
    if (util::is_secret_name(name) || util::has(in_charter, name)) m_secrets.add(value);
  }
}

std::string Redactor::redact(std::string text) const {
  text = m_secrets.redact(std::move(text));
  const util::Strings found = credentials_in(text);
  text = util::Secrets(found).redact(std::move(text));
  // A short password is also a word, and is a secret only in its address.
  for (const auto& secret : found)
    text = util::replace_all(text, ":" + secret + "@", fmt::format(":{}@", util::k_redacted));
  return text;
}

std::string Redactor::for_sharing(std::string text) const {
  return govern::without_personal_values(redact(std::move(text)));
}

void Redactor::redact_strings(Json& json) const {
  if (json.is_string()) json = redact(json.get<std::string>());
  if (!json.is_structured()) return;
  for (Json& child : json) redact_strings(child);
}

bool Redactor::has_known_secret(std::string_view bytes) const {
  return m_secrets.found_in(bytes);
}

}  // namespace datacharter::report
