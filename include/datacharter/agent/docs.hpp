#pragma once

#include "datacharter/engine/engine.hpp"
#include "datacharter/record/docs.hpp"

namespace datacharter::agent {

/// Of the tables, columns and metrics that the agent may see.
record::Docs docs_of(const engine::Dataset& data);
record::Docs docs_of(const sql::Relation& relation);

/// Lower for a table that questions are likelier to be about: a dbt project's marts first, and its raw tables last.
int rank_of(const sql::Relation* relation);

/// What the docs call it.
std::string subject_of(const sql::Relation& relation);
std::string subject_of(const workspace::Metric& metric);

}  // namespace datacharter::agent
