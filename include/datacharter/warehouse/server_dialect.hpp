#pragma once

#include "datacharter/sql/dialect.hpp"
#include "datacharter/workspace/charter.hpp"

namespace datacharter::warehouse {

struct DialectFacts;

/// A server's SQL, read by the parser in `parser/`. A rewrite splices the text, and never prints a tree.
class ServerDialect : public sql::Dialect {
public:
  using AllowsFunction = std::function<bool(const sql::Node& call)>;

  /// `allows` has the last word on the functions that are not denied outright. With `ansi_quotes`, MySQL takes "x" for
  /// a name.
  ServerDialect(workspace::SourceType type, AllowsFunction allows, bool ansi_quotes = false);

  std::string name() const override;
  std::string quote_name(std::string_view name) const override;
  std::string quote_text(std::string_view text) const override;
  std::string sort_direction(bool ascending) const override;
  std::string truncated_date(const std::string& time, const std::string& grain) const override;
  std::string select_at_most(size_t rows, const std::string& rest) const override;
  std::string select_constants(const std::vector<const sql::ColumnInfo*>& columns,
                               const record::Table& rows) const override;
  bool rounds_quotients() const override { return m_type == workspace::SourceType::mysql; }
  util::Strings split_statements(std::string_view script) const override;
  std::vector<std::string_view> tokens_of(std::string_view statement) const override;
  /// Throws a sql::Unparsed when the parser cannot read it.
  sql::Tree parse(const std::string& sql) const override;
  std::string rewrite(const sql::Tree& tree, const std::vector<sql::Edit>& edits) const override;
  bool allows_function(const sql::Node& call) const override;
  bool allows_table_function(const sql::Node& call) const override;

  workspace::SourceType type() const { return m_type; }
  const DialectFacts& facts() const { return m_facts; }
  /// The name that the server makes of a word without quotes.
  std::string folded(std::string_view word) const;
  /// As a model should write it: quoted only when it has to be.
  std::string spell_name(std::string_view name) const;

private:
  workspace::SourceType m_type;
  const DialectFacts& m_facts;
  AllowsFunction m_allows;
  std::string m_parser;
  std::function<bool(const std::string&)> m_is_denied;
};

}  // namespace datacharter::warehouse
