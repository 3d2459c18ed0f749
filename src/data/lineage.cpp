#include "datacharter/data/lineage.hpp"

#include <vector>

#include "datacharter/data/sql_text.hpp"
#include "datacharter/util/regex.hpp"
#include "datacharter/util/text.hpp"

namespace datacharter::data {

namespace {

struct Token {
  std::string text;  ///< In lower case, and without its quotes.
  bool is_name = false;
  bool is_quoted = false;

  bool is(std::initializer_list<std::string_view> words) const { return !is_quoted && util::is_one_of(text, words); }
};

std::vector<Token> tokens_of(std::string_view sql) {
  const auto is_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '$' || c >= 0x80; };
  std::vector<Token> tokens;
  for (size_t at = 0; at < sql.size();) {
    size_t end = at + 1;
    if (util::has(std::string_view("'\"`"), sql[at])) {
      const std::string quote(1, sql[at]);
      while ((end = std::min(sql.find(quote, end), sql.size() - 1) + 1) < sql.size() && sql[end] == sql[at]) ++end;
      // A string counts as a name, since row['email'] reads a column.
      tokens.push_back(
          {util::lower(util::replace_all(sql.substr(at + 1, end - at - 2), quote + quote, quote)), true, true});
    } else if (is_word(sql[at])) {
      while (end < sql.size() && is_word(sql[end])) ++end;
      tokens.push_back({util::lower(sql.substr(at, end - at)), true});
    } else if (!util::trim(sql.substr(at, 1)).empty()) {
      tokens.push_back({std::string(1, sql[at])});
    }
    at = end;
  }
  return tokens;
}

/// One expression of a select list.
struct Item {
  std::set<std::string> reads;
  std::string name;
};

/// Reads the select lists at every depth, and the names that stand for tables.
class Outline {
public:
  explicit Outline(std::vector<Token> tokens) : m_tokens(std::move(tokens)) {
    while (m_next < m_tokens.size()) read_level(0);
  }

  std::vector<Item> items;
  std::set<std::string> tables;
  std::set<std::string> bare_values;  ///< Names that are selected with no qualifier and no field.
  bool too_deep = false;

private:
  enum class Clause : uint8_t { none, select, from, other };

  const Token& peek(int offset) const {
    static const Token none;
    return m_next + offset < m_tokens.size() ? m_tokens[m_next + offset] : none;
  }

  /// Reads up to the bracket that closes this level, and gives the names that its value may come from.
  std::set<std::string> read_level(int depth) {
    constexpr int k_deepest = 200;
    std::set<std::string> reads;
    Clause clause = Clause::none;
    Item item;
    const auto end_item = [&] {
      if (clause == Clause::select) items.push_back(item);
      if (clause != Clause::other) reads.merge(item.reads);
      item = {};
    };
    while (m_next < m_tokens.size() && !m_tokens[m_next++].is({")"})) {
      const Token& token = peek(-1);
      const bool in_query = clause != Clause::none && !peek(-2).is({"distinct", "."});
      if (token.is({"("})) {
        too_deep = too_deep || depth == k_deepest;
        if (!too_deep) item.reads.merge(read_level(depth + 1));
      } else if (token.is({"select"}) || (token.is({"from", "join"}) && (in_query || peek(-2).is({"(", "as"})))) {
        end_item();
        clause = token.is({"select"}) ? Clause::select : Clause::from;
      } else if (in_query && clause != Clause::select &&
                 token.is({"where", "on", "using", "group", "having", "order"})) {
        end_item();
        clause = Clause::other;
      } else if (token.is({","})) {
        end_item();
      } else if (token.is_name) {
        item.reads.insert(item.name = token.text);
        if (clause == Clause::from && !token.is({"as", "left", "right", "inner", "full", "cross", "outer"}))
          tables.insert(token.text);
        if (clause < Clause::from && depth + items.size() + static_cast<size_t>(clause) > 0 &&
            !peek(-2).is({".", "as"}) && !peek(0).is({".", "("}) &&
            !(peek(0).is({"as"}) && peek(1).is({"(", "materialized"})))
          bare_values.insert(token.text);
      }
    }
    end_item();
    return reads;
  }

  std::vector<Token> m_tokens;
  size_t m_next = 0;
};

bool moves_columns_unnamed(const std::string& sql) {
  static const util::Regex unnamed(
      R"re((?isx) \#\d | \b(columns|query|query_table|unnest|json_each|json_tree)"?\s*\( | \.\*\s*(::|\)) | \b(un)?pivot\b | \b(lateral|rename)\b | \[[^\]]*\s[^\]]*\]
          | \bAS\s+[\w"`]+\s*\(\s*(?!select\b|with\b|\d|\()  # t AS p(a, b)
          | \)\s*AS\s*(not\s+)?(materialized\s*)?(\(|select\b|with\b)  # WITH p(a, b) AS, and CREATE VIEW p(a, b) AS
          | \b(union|except|intersect)\b(?!\s+(all\s+)?by\s+name))re");
  return unnamed.search(sql).has_value();
}

}  // namespace

std::optional<std::set<std::string>> names_derived(const std::string& sql, std::set<std::string> columns) {
  const std::string code = without_comments(sql);
  const Outline outline(tokens_of(code));
  const auto is_whole_row = [&](const std::string& name) { return outline.tables.contains(name); };
  if (outline.too_deep || moves_columns_unnamed(code) || std::ranges::any_of(outline.bare_values, is_whole_row))
    return std::nullopt;
  for (size_t known = 0; std::exchange(known, columns.size()) < columns.size();) {
    for (const Item& item : outline.items) {
      if (std::ranges::any_of(item.reads, [&](const auto& name) { return columns.contains(name); }))
        columns.insert(item.name);
    }
  }
  return columns;
}

}  // namespace datacharter::data
