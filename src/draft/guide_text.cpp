#include "datacharter/draft/guide_text.hpp"

#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/regex.hpp"

namespace datacharter::draft {

namespace {

std::string bare_sql(const std::string& text) {
  std::string bare;
  size_t word = 0;
  for (const char c : util::replace_all(util::lower(text), "!=", "<>")) {
    if (c == '"' || c == '`') continue;
    if (c == '.' && word < bare.size() && !util::is_digit(bare[word])) {
      bare.resize(word);
      continue;
    }
    if (c != ' ' && c != '\n' && c != '\t') bare += c;
    if (!util::is_digit(c) && c != '_' && (c < 'a' || c > 'z') && (c & 0x80) == 0) word = bare.size();
  }
  return bare;
}

}  // namespace

bool Terms::includes(const Terms& part) const {
  return std::ranges::includes(names, part.names) && std::ranges::includes(values, part.values);
}

Vocabulary::Vocabulary(const sql::Catalog& catalog) {
  for (const sql::Relation& relation : catalog.relations()) {
    m_names.insert(util::lower(relation.table));
    for (const sql::ColumnInfo& column : relation.columns) m_names.insert(util::lower(column.name));
  }
}

Terms Vocabulary::in_sql(std::string_view sql) const {
  Terms terms;
  const std::string code = util::lower(sql::without_comments(sql));
  const std::vector<std::string_view> tokens = sql::tokens_of(code);
  for (size_t i = 0; i < tokens.size(); ++i) {
    std::string token(tokens[i]);
    const bool is_quoted = token.size() > 1 && (token[0] == '\'' || token[0] == '"');
    if (util::is_digit(token[0])) {
      if (i + 2 < tokens.size() && tokens[i + 1] == ".") token.append(".").append(tokens[i += 2]);
      const auto number = util::parse_double(token);
      terms.values.insert(number ? fmt::format("{}", *number) : token);
    } else if (is_quoted && token[0] == '\'') {
      terms.values.insert(util::replace_all(token.substr(1, token.size() - 2), "''", "'"));
    } else if (const std::string name = is_quoted ? token.substr(1, token.size() - 2) : token;
               m_names.contains(name) && (i + 1 == tokens.size() || tokens[i + 1] != "(")) {
      terms.names.insert(name);
    }
  }
  return terms;
}

Terms Vocabulary::in_prose(std::string_view text) const {
  Terms terms{sql::words_in(text)};
  std::erase_if(terms.names, [&](const std::string& word) { return !m_names.contains(word); });
  return terms;
}

util::Strings paragraphs_of(const std::string& guide) {
  util::Strings paragraphs(1);
  bool in_fence = false;
  for (const std::string& line : util::split(guide, '\n')) {
    if (util::trim(line).starts_with("```")) in_fence = !in_fence;
    if (util::trim(line).empty() && !in_fence) {
      paragraphs.emplace_back();
    } else {
      paragraphs.back().append(paragraphs.back().empty() ? "" : "\n").append(line);
    }
  }
  std::erase(paragraphs, "");
  return paragraphs;
}

util::Strings rules_of(const std::string& guide) {
  static const util::Regex item(R"(^(?:[-*+]|\d+[.)])\s)");
  util::Strings rules;
  for (const std::string& paragraph : paragraphs_of(guide)) {
    const bool has_fence = util::contains(paragraph, "```");
    rules.emplace_back();
    for (const std::string& line : util::split(paragraph, '\n')) {
      if (!has_fence && item.search(line)) rules.emplace_back();
      if (has_fence || !line.starts_with('#')) rules.back().append(rules.back().empty() ? "" : "\n").append(line);
    }
  }
  std::erase(rules, "");
  return rules;
}

util::Strings code_in(const std::string& text) {
  const util::Strings parts = util::split(util::replace_all(util::replace_all(text, "```sql", "`"), "```", "`"), '`');
  util::Strings code;
  for (size_t i = 1; i + 1 < parts.size(); i += 2) code.emplace_back(util::trim(parts[i]));
  return code;
}

bool quotes_sql(const std::string& text, const std::string& sql) {
  const std::string whole = bare_sql(text);
  const std::string part = bare_sql(sql);
  for (size_t at = whole.find(part); !part.empty() && at != std::string::npos; at = whole.find(part, at + 1)) {
    // "/ 100" is not in "/ 1000".
    if (!util::is_digit(part.back()) || !util::is_digit(whole[at + part.size()])) return true;
  }
  return false;
}

}  // namespace datacharter::draft
