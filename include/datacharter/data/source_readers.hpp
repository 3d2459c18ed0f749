#pragma once

#include <vector>

#include "datacharter/data/catalog.hpp"
#include "datacharter/data/duck.hpp"

namespace datacharter::data {

/// A source whose files were found, and the loader's connection to read it with.
struct SourceReading {
  const workspace::Source& source;
  util::Strings files;
  Connection& connection;
  workspace::Diagnostics& diagnostics;
};

// Each checks that the source is sound and describes its relations, with no rule applied yet.

Relation read_csv(const SourceReading& reading);
Relation read_json(const SourceReading& reading);
Relation read_parquet(const SourceReading& reading);
std::vector<Relation> read_duckdb(const SourceReading& reading);

/// The statement that makes a duckdb source's file readable under the source's name.
std::string attach_statement(const workspace::Source& source, const std::string& file);

}  // namespace datacharter::data
