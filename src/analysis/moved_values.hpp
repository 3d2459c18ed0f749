#pragma once

#include <span>

#include "datacharter/record/run.hpp"

namespace datacharter::analysis {

/// Holds the expected values of a later run against those of an earlier one, case by case.
class ValueComparison {
public:
  ValueComparison(const record::Plan& before, const record::Plan& after);

  void add(const std::string& name, std::span<const record::Expected> before, std::span<const record::Expected> after,
           bool suite_edited);
  const record::ValueChanges& changes() const { return m_changes; }

private:
  bool m_was_recorded;
  bool m_other_protection;
  bool m_other_charter;
  record::ValueChanges m_changes;
};

}  // namespace datacharter::analysis
