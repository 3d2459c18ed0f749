#include <nlohmann/json.hpp>

#include "datacharter/agent/prompt.hpp"
#include "datacharter/draft/protected_text.hpp"
#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/regex.hpp"
#include "datacharter/util/unicode.hpp"
#include "model_cases.hpp"

namespace datacharter::draft {

namespace {

constexpr std::string_view k_rule_instructions =
    "You write a test for an agent that answers questions about a company's data. You are shown one rule from the "
    "team's guides. Write a question that a colleague would ask, which cannot be answered rightly without that rule, "
    "and one {} SQL SELECT that answers it and keeps to all the guides. The question must have one right answer, use "
    "everyday words, and not give the rule away. Do not use a MASKED column or today's date.\n"
    R"(Reply with one JSON object and nothing else: {{"question": "...", "sql": "..."}})";

/// Whether the rule's condition may be of the rows to leave out, as in "Ignore sales with `status = 'void'`".
bool may_exclude(const UntestedRule& rule) {
  static const util::Regex excludes(R"((?i)\b(never|not|exclud\w*|ignor\w*|omit\w*|skip\w*|drop\w*|out)\b|n't)");
  static const util::Regex denies(R"((?i)<>|!=|\bnot\b)");
  return !denies.search(rule.code) && excludes.search(util::replace_all(rule.text, rule.code, ""));
}

/// The SQL without the conditions that a NOT stands before, and without what follows EXCEPT.
std::string without_negations(const std::string& sql) {
  std::string kept;
  std::optional<int> depth;  // Of brackets, within a negation.
  for (const std::string_view token : sql::tokens_of(sql)) {
    const std::string word = util::lower(token);
    if (word == "except") break;
    if (depth) {
      *depth += (word == "(" ? 1 : 0) - (word == ")" ? 1 : 0);
      if (*depth < 0 || (*depth == 0 && util::is_one_of(word, {"and", "or", "from", "where", "then"}))) depth.reset();
    } else if (word == "not") {
      depth = 0;
    }
    kept += depth ? " " : token;
  }
  return kept;
}

/// The same names and values could make the opposite condition, so one must stand as the rule has it.
bool keeps_to(const UntestedRule& rule, const std::string& sql) {
  static const util::Regex condition(R"((?i)[<>=]|\b(in|like|ilike|between|is|not)\b)");
  if (!condition.search(rule.code) || may_exclude(rule)) return true;
  return analysis::quotes_sql(sql::mentions(rule.code, "not") ? sql : without_negations(sql), rule.code);
}

/// The tables that the rule names come first, then those with its columns, then the rest while there is room.
std::string rule_material(const UntestedRule& rule, const sql::Catalog& catalog) {
  std::multimap<int, const sql::Relation*> ranked;
  const std::set<std::string> words = sql::words_in(rule.text);
  const auto is_named = [&](const std::string& name) { return words.contains(util::lower(name)); };
  for (const sql::Relation& relation : catalog.relations()) {
    const bool has_column = std::ranges::any_of(relation.columns, is_named, &sql::ColumnInfo::name);
    ranked.emplace((is_named(relation.table) ? 0 : 2) + (has_column ? 0 : 1), &relation);
  }
  std::string tables;
  for (const auto& [rank, relation] : ranked) {
    if (tables.size() < k_tables_bytes) tables += agent::describe_relation(*relation) + "\n";
  }
  return fmt::format("# Tables\n{}\n# Rule\n{}{}", tables, rule.text,
                     rule.code.empty()
                         ? ""
                         : fmt::format("\n\nThe SQL must use `{}`{}.", rule.code,
                                       may_exclude(rule) ? ", or its opposite if the rule calls for that" : ""));
}

}  // namespace

std::vector<UntestedRule> find_untested_rules(const engine::Dataset& data,
                                              const std::vector<workspace::Suite>& drafted) {
  const Vocabulary vocabulary(data.catalog());
  std::vector<Terms> tested;
  for (const auto* suites : {&data.workspace().suites, &drafted}) {
    for (const workspace::Suite& suite : *suites) {
      for (const workspace::Case& eval_case : suite.cases) {
        for (const std::string& sql : author::references_of(eval_case)) tested.push_back(vocabulary.in_sql(sql));
      }
    }
  }
  std::vector<UntestedRule> untested;
  const auto consider = [&](UntestedRule rule) {
    const auto has_it = [&](const Terms& terms) { return terms.includes(rule.terms); };
    if (rule.terms.empty() || std::ranges::any_of(tested, has_it)) return;
    tested.push_back(rule.terms);
    untested.push_back(std::move(rule));
  };
  for (const workspace::Guide& guide : data.workspace().guides) {
    for (const std::string& text : analysis::rules_of(guide.text)) {
      const util::Strings pieces = code_in(text);
      if (pieces.empty()) consider({guide.name, text, "", vocabulary.in_prose(text)});
      for (const std::string& code : pieces) consider({guide.name, text, code, vocabulary.in_sql(code)});
    }
  }
  return untested;
}

void draft_from_rules(Batch& batch, const std::vector<UntestedRule>& rules, author::DraftScreen& screen,
                      DraftingModel& model) {
  const engine::Dataset& data = screen.data();
  const Vocabulary vocabulary(data.catalog());
  const std::string instructions =
      fmt::format(k_rule_instructions, data.dialect().name()) + guides_section(data.workspace());
  for (std::span rest(rules); !rest.empty() && batch.room() > 0;) {
    const std::span round = rest.first(std::min({rest.size(), batch.room(), model.at_once()}));
    rest = rest.subspan(round.size());
    const std::vector<Json> replies = model.ask(
        instructions, util::map(round, [&](const UntestedRule& rule) { return rule_material(rule, data.catalog()); }));
    for (size_t i = 0; i < round.size(); ++i) {
      const UntestedRule& rule = round[i];
      const util::Strings statements = data.dialect().split_statements(util::text_of(replies[i], "sql"));
      const std::string sql = statements.size() == 1 ? statements[0] : "";
      const bool tells_the_rule = !rule.terms.names.empty() && !rule.terms.values.empty() &&
                                  analysis::quotes_sql(util::text_of(replies[i], "question"), rule.code);
      if (util::printable(sql) != sql || !vocabulary.in_sql(sql).includes(rule.terms) || !keeps_to(rule, sql) ||
          tells_the_rule) {
        screen.drop(author::DraftFlaw::bad_reply);
      } else if (may_quote_masked_value(sql, screen.data())) {
        screen.drop(author::DraftFlaw::protected_data);
      } else if (screen.admits_sql(sql)) {
        add_model_case(batch, screen, replies[i], sql, rule.guide);
      }
    }
  }
}

}  // namespace datacharter::draft
