#pragma once

#include <map>
#include <string>
#include <vector>

#include "datacharter/data/governed_data.hpp"
#include "datacharter/grade/scalar.hpp"

namespace datacharter::grade {

/// The results of the suites' reference SQL, on the data as the agent sees it.
class References {
public:
  /// Runs each distinct query once. Throws an Error that lists those that cannot serve as a reference.
  References(const std::vector<const workspace::Case*>& cases, data::GovernedData& data);

  Scalar expected(const workspace::ResultScalar& check) const;

private:
  std::map<std::string, Scalar> m_scalars;
};

/// "3 rows of 2 columns"
std::string describe_shape(const record::Table& table);

}  // namespace datacharter::grade
