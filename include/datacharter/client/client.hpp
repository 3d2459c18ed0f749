#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <optional>

#include "datacharter/client/server_catalog.hpp"
#include "datacharter/client/server_error.hpp"
#include "datacharter/duck/duck.hpp"
#include "datacharter/record/table.hpp"
#include "datacharter/workspace/charter.hpp"

namespace datacharter::client {

/// In seconds. With nullopt, the server's own limit stays in force.
using TimeLimit = std::optional<double>;

struct Limits {
  size_t rows = std::numeric_limits<size_t>::max();
  size_t bytes = std::numeric_limits<size_t>::max();
  TimeLimit seconds;
  size_t row_bytes =
      std::numeric_limits<size_t>::max();  ///< A result ends before a larger row, or fails if it is first.
};

struct Options {
  std::string tag = "datacharter";  ///< Names the run in the server's list of queries.
  std::string file;                 ///< The SQLite file to open, which may be a copy of the source's.
  bool in_utc = false;  ///< MySQL gives a TIMESTAMP with no zone, and in the server's own unless this is set.
};

/// A running query, whose cells are spelt as in record::Table. Destroying it stops the query on the server.
class Rows : public duck::RowReader {
public:
  /// A kind is sure only once the last row has been read, since SQLite types each cell.
  const std::vector<record::Column>& columns() const { return m_columns; }

protected:
  std::vector<record::Column> m_columns;
};

/// A server's tables, and queries on them. It guards against writes, and not against reads: that is for its caller.
/// Each function throws a ServerError, or util::Cancelled.
class Client {
public:
  virtual ~Client() = default;

  /// Reads no table's rows.
  virtual ServerCatalog catalog() = 0;
  /// MySQL lists only its users' functions, and some warehouses list none.
  virtual std::vector<ServerFunction> functions() = 0;
  /// Starts one query, in a new read-only transaction where the server has those. The rows must not outlive the client.
  virtual std::unique_ptr<Rows> stream(const std::string& sql, TimeLimit seconds) = 0;
  /// Throws if the server finds fault with the query without running it. False when it cannot be asked.
  virtual bool check(const std::string& /*sql*/) { return false; }
  /// False once its connection has been lost, or given up to stop a query.
  virtual bool is_connected() const { return true; }

  /// Stops fetching at a limit on rows or bytes, and then the table is `capped`.
  record::Table query(const std::string& sql, const Limits& limits = {});
};

/// One connection, for one thread and one query at a time. A failure names its cause and its fix, and no secret.
std::unique_ptr<Client> connect(const workspace::Source& source, const Options& options = {});

/// A name, or a dotted path without its empty parts, as this type of server quotes it.
std::string quote_path(workspace::SourceType type, const util::Strings& parts);

}  // namespace datacharter::client
