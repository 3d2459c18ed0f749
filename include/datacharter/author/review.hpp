#pragma once

#include <string>

#include "datacharter/engine/engine.hpp"
#include "datacharter/grade/references.hpp"

namespace datacharter::author {

/// Finds the cases whose verdicts could not be trusted, with no model call. Errors go to `diagnostics`, and warnings
/// are returned, each with its file and line.
util::Strings review_cases(engine::Dataset& data, workspace::Diagnostics& diagnostics, bool finds_weak_cases = false);

/// A warning for each check whose reference gives the same result with a filter, a join or an aggregate changed. On a
/// server it sends a limited number of queries, and says where it stopped.
util::Strings find_weak_cases(const std::vector<const workspace::Case*>& cases, const grade::References& references,
                              engine::Dataset& data);

/// Whether `review_cases` would find nothing to say of a case that is not in a suite yet.
bool passes_review(engine::Dataset& data, const workspace::Case& eval_case);

/// Whether a guide with this text would state a value that the case expects.
bool gives_away(const std::string& text, const workspace::Case& eval_case, engine::Dataset& data,
                const grade::References& references);

/// Whether the question's words ask for rows in a certain order.
bool asks_for_order(const std::string& question);

}  // namespace datacharter::author
