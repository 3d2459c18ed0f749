#pragma once

#include "datacharter/author/question_import.hpp"
#include "datacharter/engine/engine.hpp"

namespace datacharter::author {

/// Questions about one table, the plainest first and of varied kinds. Their words name the table and its columns, so
/// that no guide and no reading of a business term can change the answer.
std::vector<CaseDraft> questions_about_table(const sql::Relation& relation, engine::Engine& data);

}  // namespace datacharter::author
