#pragma once

#include "warehouse/on_engine.hpp"

namespace datacharter::test {

/// A shop on which several mistakes give the right result: no void order has a refund, each customer has an order, and
/// no order is worth exactly 500.
class Shop : public OnEngine {
public:
  static Strings engines() {
    Strings all = engines_at_hand();
    if (all == Strings{"sqlite"}) all.emplace_back("duckdb");
    return all;
  }

  void open(const std::string& engine, const std::string& of_source = "", const std::string& of_charter = "") {
    use(engine == "duckdb" ? "sqlite" : engine);
    admin(util::replace_all(
        "CREATE TABLE customers (id INTEGER, name VARCHAR(20), country VARCHAR(2));"
        "INSERT INTO customers VALUES (1, 'Ash', 'US'), (2, 'Birch', 'US'), (3, 'Cedar', 'DE'), (4, 'Elm', 'NO');"
        "CREATE TABLE orders (id INTEGER, customer_id INTEGER, status VARCHAR(9), total INTEGER, items INTEGER, "
        "placed DATE);"
        "INSERT INTO orders VALUES (1, 1, 'paid', 900, 3, @'2026-01-05'), (2, 1, 'paid', 300, 1, @'2026-02-10'), "
        "(3, 2, 'void', 700, 2, @'2026-02-11'), (4, 2, 'paid', 200, 1, @'2026-03-01'), (5, 3, 'open', 1400, 4, "
        "@'2026-03-20'), (6, 4, 'paid', 100, 1, @'2026-04-02'), (7, 1, 'open', 600, 2, @'2026-04-09');"
        "CREATE TABLE refunds (id INTEGER, order_id INTEGER, amount INTEGER);"
        "INSERT INTO refunds VALUES (1, 1, 100), (2, 1, 250), (3, 5, 400)",
        "@", type == "trino" ? "DATE " : ""));
    rules("agent_access: {source: true}, " + of_source,
          (engine == "duckdb" ? "engine: duckdb\n" : "engine: db\n") + of_charter);
  }

  std::string date(const std::string& day) const { return (type == "trino" ? "DATE '" : "'") + day + "'"; }

  struct Pair {
    std::string reference;
    std::string agent;
    std::string told;  ///< The witness or the causes.
  };

  Result grade(const std::vector<Pair>& pairs, const Strings& flags = {}) const {
    std::vector<Case> all;
    for (const Pair& pair : pairs)
      all.push_back({pair.agent, fmt::format("{{type: result_matches, sql: {}}}", util::dump(pair.reference)),
                     fmt::format("id: c{}", all.size() + 1)});
    cases(all);
    return eval(flags);
  }

  void check_witnesses(const std::vector<Pair>& pairs) const {
    const Result result = grade(pairs);
    for (size_t i = 0; const Pair& pair : pairs) {
      const Json& one = result.suite().at("cases").at(i++);
      CAPTURE(type, pair.agent, one.at("trials").at(0).at("answer"));
      CHECK(one.at("verdict") == "pass");
      CHECK(one.at("lucky") == !pair.told.empty());
      CHECK_THAT(util::lower(util::text_of(one, "witness")), says(util::lower(pair.told)));
    }
  }
};

}  // namespace datacharter::test
