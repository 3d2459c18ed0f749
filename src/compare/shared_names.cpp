#include "shared_names.hpp"

#include <map>
#include <set>

namespace datacharter::compare {

namespace {

/// The names that someone chose, in lower case, since only those can be crossed. The rest are "". DuckDB makes up names
/// such as `col0` and `sum(x)`. It also renames a second `name` to `name_1`, and then neither of the two counts.
util::Strings names_that_count(const record::Table& table, Names names) {
  util::Strings all = util::map(table.columns, [](const record::Column& one) { return util::lower(one.name); });
  if (names == Names::binding) return all;
  std::set<std::string> earlier;
  std::set<std::string> made_up;
  for (const std::string& name : all) {
    const std::string stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    const std::string first = stem != name && stem.ends_with('_') ? stem.substr(0, stem.size() - 1) : name;
    if (earlier.contains(first)) made_up.insert({first, name});
    if (util::has(name, '(') || stem == "col" || stem == "column ") made_up.insert(name);
    earlier.insert(name);
  }
  std::ranges::replace_if(all, [&](const std::string& name) { return made_up.contains(name); }, "");
  return all;
}

/// What tells each named column from the others of its kind: `min` and `max`, for `min_amt` and `max_amt`.
util::Strings telling_words(const record::Table& table, const util::Strings& names) {
  static const std::map<std::string, std::string> short_forms = {
      {"minimum", "min"}, {"maximum", "max"}, {"average", "avg"}};
  std::vector<std::set<std::string>> words(names.size());
  std::map<std::string, size_t> uses;
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i].empty()) continue;
    const record::ValueKind kind = table.columns[i].kind;
    for (const std::string& word : words_of(table.columns[i].name)) {
      words[i].insert(fmt::format("({}){}", is_numeric(kind) ? -1 : static_cast<int>(kind),
                                  short_forms.contains(word) ? short_forms.at(word) : word));
    }
    for (const std::string& word : words[i]) ++uses[word];
  }
  return util::map(words, [&](std::set<std::string> own) {
    std::erase_if(own, [&](const std::string& word) { return uses[word] > 1; });
    return util::join({own.begin(), own.end()});
  });
}

/// Gives each column that has no shared name yet its label, if one such column of the other table has it too.
void share(SharedNames& shared, const util::Strings& expected, const util::Strings& actual) {
  const auto offered = [](const util::Strings& given, const util::Strings& labels) {
    std::set<std::string> free;
    for (size_t i = 0; i < given.size(); ++i) {
      if (given[i].empty()) free.insert(labels[i]);
    }
    return free;
  };
  const auto take = [](util::Strings& given, const util::Strings& labels, const std::set<std::string>& theirs) {
    for (size_t i = 0; i < given.size(); ++i) {
      if (given[i].empty() && theirs.contains(labels[i])) given[i] = labels[i];
    }
  };
  const std::set<std::string> of_expected = offered(shared.expected, expected);
  take(shared.expected, expected, offered(shared.actual, actual));
  take(shared.actual, actual, of_expected);
}

}  // namespace

SharedNames shared_names(const record::Table& expected, const record::Table& actual, Names names) {
  SharedNames shared{util::Strings(expected.columns.size()), util::Strings(actual.columns.size())};
  if (names == Names::ignored || (names == Names::uncrossed && expected.columns.size() < 2)) return shared;
  const util::Strings ours = names_that_count(expected, names);
  const util::Strings theirs = names_that_count(actual, names);
  share(shared, ours, theirs);
  if (names == Names::uncrossed) share(shared, telling_words(expected, ours), telling_words(actual, theirs));
  return shared;
}

}  // namespace datacharter::compare
