#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "datacharter/sql/catalog.hpp"
#include "datacharter/util/text.hpp"
#include "datacharter/workspace/diagnostics.hpp"

namespace datacharter::author {

/// A case that is yet to be written to a suite. What is empty is left out.
struct CaseDraft {
  std::string id;
  std::string question;
  util::Strings tags;
  util::Strings sql;  ///< The alternatives of a result_matches.
  bool ordered = false;
  std::string number;   ///< For answer_number.
  std::string text;     ///< For answer_contains.
  std::string pattern;  ///< For answer_matches.
  std::string expected_answer;
};

/// The suite as YAML that people can read and edit.
std::string suite_text(const std::string& description, const std::vector<CaseDraft>& cases);

/// Whether its columns are those of questions with their SQL or answers.
bool holds_questions(const sql::Relation& relation);

/// Cases for the questions in a spreadsheet export or a JSON list, each with the check that suits its SQL or answer.
/// `database` keeps only the questions about that one, in a benchmark that has several. `encoding` is "" for UTF-8.
std::vector<CaseDraft> import_questions(const std::filesystem::path& path, const std::string& database,
                                        const std::string& encoding, workspace::Diagnostics& diagnostics);

/// The DuckDB queries that a benchmark's reference stands for. Semicolons part alternatives, and `{a, b}` means any of
/// those columns, as in sql-eval. `sqlite_strings`: "x" after a comparison is a string, as in Spider.
util::Strings alternatives_in(const std::string& reference, bool sqlite_strings);

}  // namespace datacharter::author
