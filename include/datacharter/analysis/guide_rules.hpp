#pragma once

#include "datacharter/record/cause.hpp"

namespace datacharter::analysis {

/// A guide's paragraphs, lists and fenced blocks, each as it stands in the text.
util::Strings paragraphs_of(const std::string& guide);
/// The same without headings, and with each item of a list apart.
util::Strings rules_of(const std::string& guide);
/// Whether the text has the SQL word for word, apart from case, spaces, quotes around names and their tables.
bool quotes_sql(const std::string& text, const std::string& sql);

/// Whether a guide states the rule that the agent broke: as SQL, or in English words that leave little doubt. To say
/// so wrongly would tell a team that its agent ignores a rule which nobody wrote.
bool states_rule(const std::string& guide, const record::Cause& cause);

}  // namespace datacharter::analysis
