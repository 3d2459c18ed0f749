#pragma once

#include <cstdint>
#include <map>
#include <set>

#include "datacharter/author/question_import.hpp"
#include "datacharter/engine/engine.hpp"

namespace datacharter::author {

/// Why a drafted case was not kept.
enum class DraftFlaw : uint8_t {
  does_not_run,
  says_nothing,  ///< Its result is empty, NULL or 0, which a wrong query is as likely to give.
  too_large,
  protected_data,
  repeat,
  fails_check,
  bad_reply
};

/// Keeps only the drafts that run, pass `check` and repeat neither a case nor an earlier draft.
class DraftScreen {
public:
  /// `drafted` are suites that wait to be reviewed.
  explicit DraftScreen(engine::Dataset& data, const std::vector<workspace::Suite>& drafted = {});

  /// Takes a draft that has one reference through both steps below.
  bool admits(const CaseDraft& draft) { return admits_sql(draft.sql.at(0)) && admits_question(draft); }
  /// The first step, for SQL that has no question yet.
  bool admits_sql(const std::string& sql);
  /// The second step. Only a draft that passes it makes later ones repeats.
  bool admits_question(const CaseDraft& draft);
  /// Counts a draft as dropped, and gives false.
  bool drop(DraftFlaw flaw);

  engine::Dataset& data() const { return m_data; }
  const std::map<DraftFlaw, size_t>& dropped() const { return m_dropped; }

private:
  /// What is known of the queries that read some set of tables.
  struct Known {
    util::Strings not_run;
    std::vector<std::shared_ptr<const record::Table>> results;
  };

  void note(const workspace::Suite& suite);
  Known& known_like(const std::string& sql);
  bool repeats_result(const std::string& sql, const record::Table& result);

  engine::Dataset& m_data;
  std::set<std::string> m_questions;
  std::map<std::set<std::string>, Known> m_by_tables;
  std::map<std::string, std::shared_ptr<const record::Table>> m_awaiting_question;  ///< Results, by their SQL.
  std::map<DraftFlaw, size_t> m_dropped;
};

// These ask no model, and see the data only as the agent does. Each gives at most `most` cases.

/// For each metric: its value overall, by each dimension and by year.
std::vector<CaseDraft> draft_from_metrics(DraftScreen& screen, size_t most);
/// Counts, sums and extremes of the tables that no case covers, in words that leave one right answer.
std::vector<CaseDraft> draft_from_tables(DraftScreen& screen, size_t most);
/// Both, for `suite_text`. Metrics come first, and take at most half.
std::vector<CaseDraft> draft_cases(engine::Dataset& data, size_t most);

/// The reference SQL of a case's question and of its follow-ups.
util::Strings references_of(const workspace::Case& eval_case);

}  // namespace datacharter::author
