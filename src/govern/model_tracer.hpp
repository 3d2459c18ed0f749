#pragma once

#include "datacharter/duck/dialect.hpp"
#include "dbt_graph.hpp"

namespace datacharter::govern {

/// Follows columns through one dbt model's SQL.
class ModelTracer {
public:
  using Node = DbtGraph::Node;
  using Origins = std::optional<std::vector<std::pair<Node, std::string>>>;
  /// The names of each node's columns, in lower case.
  using Columns = std::map<Node, std::set<std::string>>;

  explicit ModelTracer(DbtGraph& graph) : m_graph(graph) {}

  /// The columns upstream that the model's column is made from. Nothing when its SQL cannot be followed.
  Origins origins_of(Node model, const std::string& column);

  /// Whether each of the model's columns is made from any of the given ones. Nothing where that cannot be told.
  std::vector<std::optional<bool>> made_from(Node model, const util::Strings& columns, const Columns& given);

private:
  class Trace;

  DbtGraph::Nodes inputs_of(Node model);
  Origins::value_type origins_by_words(Node model, const std::string& column);
  Origins origins_in(Node model, const std::string& model_sql, const std::string& column);

  DbtGraph& m_graph;
  duck::Instance m_instance{""};
  duck::Connection m_parser{m_instance};
  duck::Dialect m_dialect{m_parser};
};

}  // namespace datacharter::govern
