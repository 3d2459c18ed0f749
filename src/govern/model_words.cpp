#include "model_words.hpp"

#include <span>
#include <utility>

#include "datacharter/sql/sql_text.hpp"

namespace datacharter::govern {

namespace {

/// Without spaces, and without the quotes of names.
util::Strings plain_tokens(std::string_view code) {
  const std::string text = util::lower(sql::without_comments(code));
  util::Strings tokens;
  for (std::string_view token : sql::tokens_of(text)) {
    if (token.size() > 2 && token[0] == '"') token = token.substr(1, token.size() - 2);
    if (!util::trim(token).empty() && token != "`") tokens.emplace_back(token);
  }
  return tokens;
}

bool is_name(const std::string& token) {
  return token.size() > 1 ? token[0] != '\'' : !sql::words_in(token).empty();
}

/// An item of a SELECT list, or the arguments of something that reshapes them.
struct Item {
  std::span<const std::string> tokens;
  util::Strings names;
  bool reshapes = false;
};

/// What has been read so far between one pair of brackets.
struct Level {
  size_t start = 0;  ///< Of the item at hand.
  bool is_in_list = false;
  bool reshapes = false;
  bool is_in_union = false;
  size_t place = 0;
  util::Strings aliases;  ///< Jinja may offer several.
  std::string last_name;
  std::vector<util::Strings> columns;  ///< A later side of a UNION takes its names from the first.

  Item end_item(std::span<const std::string> tokens, size_t end) {
    if (place == columns.size()) columns.emplace_back();
    util::Strings& names = columns[place++];
    if (aliases.empty()) aliases.push_back(std::move(last_name));
    std::ranges::move(std::exchange(aliases, {}), std::back_inserter(names));
    const size_t first = std::exchange(start, end + 1);
    last_name.clear();
    return {tokens.subspan(first, end - first), names};
  }
};

std::vector<Item> items_in(std::span<const std::string> tokens) {
  std::vector<Item> items;
  std::vector<Level> levels(1);
  std::string_view before;
  for (size_t i = 0; i < tokens.size(); before = tokens[i++]) {
    const std::string& token = tokens[i];
    Level& level = levels.back();
    const bool closes = util::is_one_of(token, {")", "]", "}"});
    const bool ends_list = closes || (token == "from" && before != "distinct") || token == "union";
    if (level.is_in_list && (ends_list || token == ",")) items.push_back(level.end_item(tokens, i));
    level.is_in_list = level.is_in_list && !ends_list;
    if (util::is_one_of(token, {"(", "[", "{"})) {
      const bool reshapes = util::is_one_of(before, {"unnest", "flatten", "explode", "pivot", "unpivot", "nulls"});
      levels.push_back({.start = i + 1, .is_in_list = before == "rename", .reshapes = reshapes});
    } else if (closes) {
      if (level.reshapes) items.push_back({.tokens = tokens.subspan(level.start, i - level.start), .reshapes = true});
      if (levels.size() > 1) levels.pop_back();
    } else if (util::is_one_of(token, {"pivot", "unpivot"}) && util::is_one_of(before, {"", "(", ")"}) &&
               i + 1 < tokens.size() && (tokens[i + 1] != "(" || before != ")")) {
      // DuckDB's statement, whose columns stand outside any brackets.
      items.push_back({.tokens = tokens.subspan(i), .reshapes = true});
    } else if (token == "union") {
      level.is_in_union = true;
    } else if (token == "select") {
      if (!level.is_in_union) level.columns.clear();
      level = {.start = i + 1, .is_in_list = true, .columns = std::move(level.columns)};
    } else if (level.is_in_list && is_name(token)) {
      level.last_name = token;
      if (before == "as") level.aliases.push_back(token);
    }
  }
  return items;
}

}  // namespace

std::vector<TableMention> tables_mentioned(std::string_view code) {
  const util::Strings tokens = plain_tokens(code);
  std::set<std::string_view> ctes;
  std::vector<TableMention> mentions;
  for (size_t i = 1; i < tokens.size(); ++i) {
    if (i > 1 && tokens[i] == "(" && tokens[i - 1] == "as") ctes.insert(tokens[i - 2]);
    if (!is_name(tokens[i])) continue;
    TableMention mention{{tokens[i]}, util::is_one_of(tokens[i - 1], {"from", "join"})};
    for (; i + 2 < tokens.size() && tokens[i + 1] == "." && is_name(tokens[i + 2]); i += 2)
      mention.path.push_back(tokens[i + 2]);
    if (mention.path.size() > 1 || (mention.follows_from && !ctes.contains(tokens[i])))
      mentions.push_back(std::move(mention));
  }
  return mentions;
}

std::optional<std::set<std::string>> with_aliases(std::string_view code, std::set<std::string> names) {
  const util::Strings tokens = plain_tokens(code);
  // A macro takes a column's name as a string, and a string may hold a whole expression.
  const auto is_made_from_them = [&](const std::string& token) {
    const auto is_one = [&](const std::string& word) { return names.contains(word); };
    return is_one(token) || std::ranges::any_of(sql::words_in(token), is_one);
  };
  // DuckDB's COLUMNS() may mean any column, and rename it.
  if (!names.empty() && !std::ranges::search(tokens, util::Strings{"columns", "("}).empty()) return std::nullopt;
  const std::vector<Item> items = items_in(tokens);
  // A list comes before the subquery that it selects from, so each pass may find more.
  for (size_t known = 0; std::exchange(known, names.size()) < names.size();) {
    for (const Item& item : items) {
      if (std::ranges::none_of(item.tokens, is_made_from_them)) continue;
      if (item.reshapes) return std::nullopt;
      names.insert(item.names.begin(), item.names.end());
    }
  }
  return names;
}

}  // namespace datacharter::govern
