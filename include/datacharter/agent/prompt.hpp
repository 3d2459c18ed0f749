#pragma once

#include <string>
#include <vector>

#include "datacharter/engine/engine.hpp"
#include "datacharter/record/run.hpp"

namespace datacharter::agent {

/// The same for every trial of a variant, with the guides after the catalog, so that providers' prefix caches hit.
std::string system_prompt(const engine::Dataset& data, const std::vector<record::Variant::Guide>& guides,
                          const record::Docs& docs);

/// What a write case adds to the end of the system prompt.
std::string write_prompt(const sql::Catalog& catalog);

/// A relation's columns, docs and policy, as the prompt and `describe_table` show them.
std::string describe_relation(const sql::Relation& relation, const record::Docs& docs);
/// With the workspace's own docs.
std::string describe_relation(const sql::Relation& relation);

/// The guides alone, for an agent with a prompt of its own.
std::string guides_text(const std::vector<record::Variant::Guide>& guides);

}  // namespace datacharter::agent
