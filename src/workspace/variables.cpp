#include "datacharter/workspace/variables.hpp"

#include "datacharter/util/error.hpp"
#include "datacharter/util/files.hpp"
#include "datacharter/util/process.hpp"
#include "datacharter/util/regex.hpp"

namespace datacharter::workspace {

namespace {

bool is_our_secret(const std::string& name) {
  return name.starts_with("OPENAI_") || name.starts_with("ANTHROPIC_") || name.starts_with("GEMINI_") ||
         (name.starts_with("DATACHARTER_") && util::contains_any(name, {"_TOKEN", "_SMTP", "_WEBHOOK"}));
}

std::map<std::string, std::string> read_env_file(const std::filesystem::path& file) {
  std::map<std::string, std::string> values;
  if (!std::filesystem::is_regular_file(file)) return values;
  const util::Regex case_variant(R"re(^\s*(?:export\s+)?(\w+)\s*=\s*(?|"(.*?)"|'(.*?)'|(.*?))(?:\s+#.*|\s*)$)re");
  for (const auto& line : util::split(util::read_text(file, 1), '\n')) {
    if (const auto match = case_variant.search(line)) values[(*match)[1]] = (*match)[2];
  }
  return values;
}

}  // namespace

std::string Variables::expand(std::string_view text, util::Strings& used) {
  std::string result;
  for (size_t open = text.find("${"); open != std::string_view::npos; open = text.find("${")) {
    const size_t close = text.find('}', open);
    if (close == std::string_view::npos) throw Error("'${' is never closed. Write ${NAME}.");
    result.append(text.substr(0, open))
        .append(used.emplace_back(value_of(std::string(text.substr(open + 2, close - open - 2)))));
    text.remove_prefix(close + 1);
  }
  return result.append(text);
}

std::string Variables::value_of(const std::string& written) {
  const size_t mark = written.find(":-");
  const std::string name = written.substr(0, mark);
  if (is_our_secret(name)) {
    throw Error("${{{}}} belongs to datacharter, and a workspace cannot read it. Use another name.", name);
  }
  m_names.push_back(name);
  if (std::string value = util::environment(name); !value.empty()) return value;
  if (!m_from_file) m_from_file = read_env_file(m_file);
  const auto found = m_from_file->find(name);
  if (mark != std::string::npos && (found == m_from_file->end() || found->second.empty()))
    return written.substr(mark + 2);
  if (found == m_from_file->end())
    throw Error("${{{}}} is not set. Set it in the environment or in {}.", name, m_file.string());
  return found->second;
}

}  // namespace datacharter::workspace
