#pragma once

#include "datacharter/record/trial.hpp"
#include "datacharter/sql/catalog.hpp"

namespace datacharter::govern {

/// A trial as a report for sharing may show it: without the personal data that its texts quote. It needs no data.
record::Trial for_sharing(record::Trial trial);

/// Any other text, without its email addresses, phone numbers and ids.
std::string without_personal_values(std::string_view text);

/// A hash of all that is masked, filtered or under a policy, whether by the charter, by dbt or by detection.
std::string protection_of(const sql::Catalog& catalog);

/// As `for_sharing` under CI, whose logs are shared. Elsewhere the trial as it is.
record::Trial for_terminal(record::Trial trial);

}  // namespace datacharter::govern
