#pragma once

#include "support/dbt_manifest.hpp"

namespace datacharter::test {

/// A source, a staging view and a mart, with a manifest that a test may change before it calls `rules`.
class DbtShop : public Fixture {
public:
  DbtShop() {
    prepare(
        "ATTACH '{}/shop.duckdb' AS shop; USE shop; CREATE SCHEMA raw; CREATE SCHEMA other;"
        "CREATE TABLE raw.orders AS SELECT range AS id, 'SECRET-a' AS handle FROM range(5);"
        "CREATE VIEW stg_orders AS SELECT id, handle AS who FROM shop.raw.orders;"
        "CREATE TABLE orders AS SELECT range AS id, 'SECRET-a' AS handle, ['web', 'app'][range % 2 + 1] AS channel, "
        "range * 10 AS total, DATE '2026-01-01' AS placed FROM range(3);"
        "CREATE TABLE other.orders AS FROM orders LIMIT 1; CREATE TABLE pay AS SELECT 1 AS wage");
    manifest.source("orders");
    manifest.model("stg_orders", R"({"depends_on": {"nodes": ["source.shop.app.orders"]}})");
    manifest.model("fct_orders", R"({"alias": "orders", "depends_on": {"nodes": ["model.shop.stg_orders"]}})");
    staged()["raw_code"] = "select id, handle as who from {{ source('app', 'orders') }}";
    orders()["raw_code"] = "select id, who as handle from {{ ref('stg_orders') }}";
    rules("");
    cases({{"SELECT 1", "{type: result_scalar, equals: 1}"}});
  }

  void rules(const std::string& more) const {
    charter("dbt_project: .\nsources:\n  shop: {type: duckdb, path: shop.duckdb, " + more + "}\n");
    manifest.save(*this);
  }

  Json& staged() { return manifest.json["nodes"]["model.shop.stg_orders"]; }
  Json& orders() { return manifest.json["nodes"]["model.shop.fct_orders"]; }

  void metric(const std::string& name, const std::string& more) {
    manifest.json["metrics"][name] = {{"name", name}, {"type", "simple"}};
    manifest.json["metrics"][name].update(Json::parse(more));
  }

  Manifest manifest;
};

}  // namespace datacharter::test
