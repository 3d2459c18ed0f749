#include "datacharter/workspace/suite.hpp"

#include <unordered_map>

#include "datacharter/util/hash.hpp"
#include "datacharter/util/unicode.hpp"
#include "datacharter/workspace/assertion.hpp"

namespace datacharter::workspace {

namespace {

constexpr size_t k_max_cases = 100'000;

Case read_case(const Field& item) {
  Case result{.where = item.where()};
  const bool keys_known = item.only_keys({"question", "id", "tags", "expect", "expected_answer", "covers"});
  result.id = item["id"].text();
  result.tags = item["tags"].texts();
  result.covers = item["covers"].texts();
  result.expected_answer = util::trim(item["expected_answer"].text());
  const std::vector<Field> checks = item["expect"].one_or_many();
  for (const Field& check : checks) {
    if (auto assertion = read_assertion(check)) result.expect.push_back(std::move(*assertion));
  }
  // After a misspelt key, whatever else is missing is the same mistake.
  if (!keys_known) return result;
  result.question = item.required("question").text();
  if (checks.empty() && result.expected_answer.empty()) {
    item.fail("this case has nothing to check. Add 'expect' or 'expected_answer', indented like 'question'.");
  }
  return result;
}

/// A long question keeps its first words and gains a hash, so that no other case can change its id.
std::string id_from(const std::string& question) {
  constexpr size_t k_longest = 48;
  std::string words = util::slug(question);
  if (!words.empty() && words.size() <= k_longest) return words;
  const size_t cut = words.rfind('-', k_longest - 8);
  return fmt::format("{}-{}", cut == std::string::npos ? "case" : words.substr(0, cut),
                     util::hash({question}).substr(0, 6));
}

void assign_ids(std::vector<Case>& cases, Diagnostics& diagnostics) {
  std::unordered_map<std::string, int> lines;
  for (const Case& one : cases) {
    if (one.id.empty()) continue;
    if (const auto [first, is_new] = lines.emplace(one.id, one.where.line); !is_new) {
      diagnostics.error(one.where,
                        fmt::format("the case at line {} has the id '{}' too. Change one.", first->second, one.id));
    }
  }
  std::unordered_map<std::string, int> repeats;
  for (Case& one : cases) {
    if (!one.id.empty()) continue;
    const std::string base = id_from(one.question);
    one.id = base;
    while (!lines.emplace(one.id, one.where.line).second) one.id = fmt::format("{}-{}", base, ++repeats[base] + 1);
  }
}

}  // namespace

Suite load_suite(const std::filesystem::path& path, Diagnostics& diagnostics) {
  Suite suite{.name = path.stem().string()};
  const auto file = Field::load(path, diagnostics);
  if (!file || !file->only_keys({"version", "description", "fingerprint", "cases"})) return suite;
  check_version((*file)["version"]);
  (*file)["description"].text();
  if (const Field pin = (*file)["fingerprint"]; pin.is_written()) {
    suite.fingerprint = file->required("fingerprint").text();
    suite.fingerprint_where = pin.where();
  }

  const size_t errors_before = diagnostics.error_count();
  const Field cases = (*file)["cases"];
  const std::vector<Field> items = cases.items();
  if (items.size() > k_max_cases) {
    cases.fail(fmt::format("a suite holds at most {}. Split it.", util::count_of(k_max_cases, "case")));
    return suite;
  }
  if (items.empty() && diagnostics.error_count() == errors_before) {
    cases.fail("this suite has no cases. Add one under 'cases:', or remove the file.");
  }
  for (const Field& item : items) suite.cases.push_back(read_case(item));
  assign_ids(suite.cases, diagnostics);
  suite.ref = fmt::format("{}@{}", suite.name, cases.content_hash().substr(0, 12));
  return suite;
}

}  // namespace datacharter::workspace
