#include "support/commands.hpp"
#include "support/dbt_shop.hpp"

namespace datacharter::test {

TEST_CASE_METHOD(DbtShop, "a column that dbt marks is masked in its lineage, in views and in other targets' copies") {
  const std::string mark = GENERATE(
      R"({"meta": {"contains_pii": true}})", R"({"config": {"meta": {"PII": "handle"}}})", R"({"tags": ["pii"]})",
      R"({"meta": {"classification": "Personal"}})", R"({"meta": {"data_classification": ["pii"]}})",
      R"({"meta": {"governance": {"pii": true}}})", R"({"tags": ["pii:direct"]})",
      R"({"meta": {"sensitivity": "restricted"}})", R"({"policy_tags": ["projects/x/policyTags/2"]})");
  Manifest::column(orders(), "HANDLE", mark);
  Manifest::column(
      orders(), "channel",
      R"({"meta": {"pii": false, "case_sensitive": true, "sensitivity": "public", "priority": "high"}, "tags": ["pii:none", "pii_free"], "policy_tags": []})");
  rules("");
  for (const auto& told : ask({"SELECT handle FROM shop.orders", "SELECT handle FROM shop.raw.orders",
                               "SELECT who FROM stg_orders", "SELECT handle FROM shop.other.orders"}))
    CHECK_THAT(told, says("•••") && !says("SECRET"));
  CHECK_THAT(ask({"SELECT channel FROM shop.orders"})[0], says("web"));
  rules("agent_access: {columns: {main.orders.handle: true}}");
  CHECK_THAT(ask({"SELECT handle FROM shop.orders"})[0], says("SECRET-a"));
}

TEST_CASE_METHOD(DbtShop, "a marked column is masked under its name upstream, whatever Jinja its model has") {
  const auto [raw, compiled] = GENERATE(table<std::string, std::string>(
      {{"{{ config(meta={'a': {'b': 1}}) }} with o as (select * from SOURCE) select id, handle as who from o", ""},
       {"select handle as who, id from SOURCE -- in another order than its table", ""},
       {"select {{ key(['id']) }} as id, handle as who from SOURCE {% if is_incremental() %} where id > "
        "(select max(id) from {{ this }}) {% endif %}",
        "select md5(id) as id, handle as who from shop.raw.orders"},
       {"select id, {{ clean('handle') }} as who from SOURCE",
        R"(select id, trim(handle) as who from "shop"."raw"."orders")"},
       {"select id, {% if is_incremental() %} null {% else %} handle {% endif %} as who from SOURCE",
        "select id, null as who from shop.raw.orders"},
       {"select id, {% if a %} 1 {%- elif b -%} {% if c %} 2 {% else %} handle {% endif %} {% else %} 3 {% endif %} as "
        "who from SOURCE;",
        ""},
       {"select id, '' as who from SOURCE {% if is_incremental() %} union all select id, handle from SOURCE {% endif "
        "%}",
        "select id, '' as who from shop.raw.orders"},
       {"select {% for c in cs %} {{ c }} {% if not loop.last %},{% endif %} {% endfor %} from SOURCE "
        "{% if is_incremental() %} -- new rows\n where id > 1 {% endif %}",
        "select id, handle as who from shop.raw.orders"},
       {"select id, {{ 'handle' if target.name == 'prod' else 'null' }} as who from SOURCE",
        "select id, null as who from shop.raw.orders"},
       {"select id, case when true {% if a %} and handle > 'm' {% endif %} then 1 end as who from SOURCE",
        "select id, case when true then 1 end as who from shop.raw.orders"},
       {"select id, {{ clean() }} as who from SOURCE {% if a %} limit 100 {% endif %} {{ 'limit 9' if b }}",
        "select id, handle as who from shop.raw.orders"},
       {"select s.id, {% if is_incremental() %} coalesce(t.who, handle) {% else %} handle {% endif %} as who from "
        "SOURCE s {% if is_incremental() %} left join {{ this }} t using (id) {% endif %}",
        ""},
       {"select id, {% if a %} null {% else %} {{ clean('handle') }} {% endif %} as who from SOURCE",
        "select id, null as who from shop.raw.orders"},
       {"select id, {{ who() }} as who {% if a %}, 1 as one {% endif %} from SOURCE {{ limited() }}",
        "select id, handle as who from shop.raw.orders"},
       {"{{ stage('orders') }}", "select o.id, o.handle as who from `shop`.`raw`.`orders` o"}}));
  Manifest::column(staged(), "who", R"({"meta": {"phi": true}})");
  staged()["raw_code"] = util::replace_all(raw, "SOURCE", "{{ source('app', 'orders') }}");
  staged()["compiled_code"] = compiled;
  rules("");
  for (const auto& told : ask({"FROM shop.raw.orders WHERE id = 4", "SELECT handle FROM shop.main.orders"}))
    CHECK_THAT(told, says("•••") && !says("SECRET"));
}

TEST_CASE_METHOD(DbtShop, "a mark is traced to a table that its model names without ref or source") {
  if (GENERATE(false, true)) manifest.json.erase("sources");
  staged()["depends_on"]["nodes"] = Json::array();
  staged()["raw_code"] =
      "select id, handle as who from " + GENERATE(as<std::string>(), "raw.orders", "shop.raw.orders");
  Manifest::column(staged(), "who", R"({"meta": {"phi": true}})");
  rules("");
  CHECK_THAT(ask({"FROM shop.raw.orders WHERE id = 4"})[0], says("•••") && !says("SECRET"));
}

TEST_CASE_METHOD(DbtShop, "a mark is traced through an ephemeral model") {
  manifest.model("passing", R"({"config": {"materialized": "ephemeral"},
                                "depends_on": {"nodes": ["source.shop.app.orders"]}})")["raw_code"] =
      "select id, handle as tag from {{ source('app', 'orders') }}";
  staged()["depends_on"]["nodes"] = {"model.shop.passing"};
  if (GENERATE(true, false)) {
    staged()["raw_code"] = "select id, tag as who from {{ ref('passing') }}";
  } else {
    staged()["compiled_code"] =
        "with __dbt__cte__passing as (select id, handle as tag from shop.raw.orders) "
        "select id, tag as who from __dbt__cte__passing";
  }
  Manifest::column(staged(), "who", R"({"meta": {"phi": true}})");
  rules("");
  CHECK_THAT(ask({"FROM shop.raw.orders WHERE id = 4"})[0], says("•••") && !says("SECRET"));
}

TEST_CASE_METHOD(DbtShop, "a mark that cannot be traced stops the run, until it says what it is made from") {
  const auto [raw, language, fix] = GENERATE(table<std::string, std::string, std::string>(
      {{"select id, {{ clean('handle') }} as who from {{ source('app', 'orders') }}", "sql", "Run `dbt compile`"},
       {"select {{ star() }} from {{ source('app', 'orders') }}", "sql", "Run `dbt compile`"},
       {"select id, {% if is_incremental() %} id {% else %} {{ clean() }} {% endif %} as who", "sql", "dbt compile"},
       {"def model(dbt, session): pass", "python", "made_from"}}));
  staged().update({{"raw_code", raw}, {"language", language}});
  orders()["raw_code"] = "select id, who as channel from {{ ref('stg_orders') }}";
  Manifest::column(orders(), "channel", R"({"meta": {"pii": true}})");
  rules(GENERATE("", "dbt_tables: [marts]", "tables: [raw.orders]"));
  CHECK_THAT(rejection(), says("fct_orders.channel as personal") && says("through stg_orders") && says(fix));
  Manifest::column(orders(), "channel", R"({"config": {"meta": {"pii": true, "made_from": ["handle"]}}})");
  staged()["compiled_code"] = "select top 5 id, handle as who from shop.raw.orders";
  rules("");
  CHECK_THAT(ask({"FROM shop.raw.orders WHERE id = 4"})[0], says("•••") && !says("SECRET"));
}

TEST_CASE_METHOD(DbtShop, "a parent's column of the same name is not taken for a mark's only origin") {
  staged()["raw_code"] = "select {{ first_of('handle', 'id') }} as id from {{ source('app', 'orders') }}";
  Manifest::column(staged(), "id", R"({"meta": {"pii": true}})");
  rules("");
  CHECK_THAT(rejection(), says("stg_orders.id as personal"));
}

TEST_CASE_METHOD(DbtShop, "a mark needs no tracing when the data has nothing of what feeds it") {
  manifest.source("orders", R"({"identifier": "landed", "database": "lake"})");
  staged()["raw_code"] = "{{ stage('orders') }}";
  Manifest::column(staged(), "who", R"({"meta": {"pii": true}})");
  rules("");
  CHECK_THAT(ask({"FROM stg_orders"})[0], says("•••") && !says("SECRET"));
}

TEST_CASE_METHOD(DbtShop, "a mask that moves with a model's SQL is told of as that, and not as the prompt's change") {
  Manifest::column(staged(), "who", R"({"meta": {"pii": true}})");
  rules("");
  const std::string first = eval().json["run"]["id"];
  staged()["raw_code"] = "select id, handle || id as who from {{ source('app', 'orders') }}";
  rules("");
  CHECK(eval({"--baseline", first}).json["baseline"]["changes"] == Json{"what is masked or filtered changed"});
  CHECK_THAT(runs({"diff", first, "last"}).out, says("what is masked") && !says("built-in prompt"));
}

TEST_CASE_METHOD(DbtShop, "a mark that masks nothing is noted") {
  Manifest::column(orders(), "handel", R"({"meta": {"pii": true}})");
  manifest.model("pay", R"({"meta": {"contains_pii": true}})");
  rules("");
  CHECK_THAT(eval().err, says("fct_orders.handel as personal") && says("marks pay as personal, and none"));
}

namespace {

const std::string k_source = "{{ source('app', 'orders') }}";
const std::string k_marked = R"({"meta": {"pii": true}})";

/// Adds a table `report`, whose `note` holds the handles and whose `size` does not.
class DbtReport : public DbtShop {
public:
  DbtReport() {
    prepare(
        "ATTACH '{}/shop.duckdb' AS shop; CREATE TABLE shop.report AS SELECT 'SECRET-a' AS note, 'SHOWN' AS size;"
        "CREATE TABLE shop.copied AS FROM shop.report");
    manifest.model("report");
    manifest.model("copied", R"({"depends_on": {"nodes": ["model.shop.report"]},
                                 "raw_code": "select * from {{ ref('report') }}"})");
  }

  Json& source() { return manifest.json["sources"]["source.shop.app.orders"]; }

  Json& model(const std::string& name, const std::string& parent, const std::string& raw,
              const std::string& compiled = "") {
    Json& node = manifest.model(name);
    node.update({{"raw_code", raw}, {"compiled_code", compiled}});
    if (!parent.empty()) node["depends_on"]["nodes"] = {parent};
    return node;
  }

  void ephemeral(const std::string& raw) {
    model("passing", "source.shop.app.orders", raw)["config"]["materialized"] = "ephemeral";
  }

  void check_only_note_is_masked() {
    rules("");
    for (const auto& told : ask({"FROM report", "FROM copied"})) CHECK_THAT(told, says("SHOWN") && !says("SECRET"));
  }
};

}  // namespace

TEST_CASE_METHOD(DbtReport, "a mark follows its values into a table downstream, under any name") {
  const auto [raw, compiled] = GENERATE(table<std::string, std::string>(
      {{"select upper(handle) as note, id as size from SOURCE", ""},
       {"with a as (select handle as h, id from SOURCE) select id as size, h note from a where h > ''", ""},
       {"select '' as note, count(handle) as size from SOURCE union all select handle, id from SOURCE", ""},
       {"select {{ clean('handle') }} as note, {{ cents('id', 2) }} as size from SOURCE",
        "select top 5 trim(handle) as note, id / 100 as size from shop.raw.orders"},
       {"select {{ contact() }} as note, id as size from SOURCE", "select handle note, id size from shop.raw.orders"},
       {"select {% if a %} handle {% else %} '' {% endif %} as note, id as size from SOURCE",
        "select '' as note, id as size from shop.raw.orders"},
       {"select {{ 'handle' if var('full') else 'null' }} as note, id as size from SOURCE",
        "select null as note, id as size from shop.raw.orders"},
       {"select top 5 h:a::string as note, id size from (select handle h, id from SOURCE) where h <> ''", ""},
       {"select top 5 '' as note, id as size from SOURCE union all select handle, id from SOURCE", ""},
       {"select * rename (handle as note, id as size) from SOURCE", ""},
       {"select top 5 `handle` as note, id is distinct from 1 as size from SOURCE", ""},
       {"select handle as note, sum(case when handle > '' then id end) filter (handle > '') as size from SOURCE", ""},
       {"select case when handle = 'a' then 'yes' end as note, arg_max(id, handle) as size from SOURCE", ""}}));
  Manifest::column(GENERATE(true, false) ? source() : orders(), "handle", k_marked);
  model("report", "source.shop.app.orders", util::replace_all(raw, "SOURCE", k_source), compiled);
  check_only_note_is_masked();
}

TEST_CASE_METHOD(DbtReport, "a mark follows its values into a model that reads their table without ref or source") {
  const auto [from, compiled] = GENERATE(
      table<std::string, std::string>({{"raw.orders", ""},
                                       {"\"shop\".\"raw\".\"orders\"", ""},
                                       {"{{ var('table') }}", "select handle as note, id as size from raw.orders"}}));
  Manifest::column(staged(), "who", k_marked);
  model("report", "", "select handle as note, id as size from " + from, compiled);
  check_only_note_is_masked();
}

TEST_CASE_METHOD(DbtReport, "a macro downstream of a mark stops the run, until dbt has compiled it") {
  Manifest::column(source(), "handle", k_marked);
  const auto [parent, raw] = GENERATE(table<std::string, std::string>(
      {{"source.shop.app.orders", "select {{ contact() }} as note, id as size from SOURCE"},
       {"source.shop.app.orders", "{% set c = 'handle' %} select {{ c }} as note, id as size from SOURCE"},
       {"", "select handle as note, id as size from {{ var('table') }}"},
       {"", "select handle as note, id as size from {{ target.schema }}.orders"}}));
  Json& report = model("report", parent, util::replace_all(raw, "SOURCE", k_source));
  rules("");
  CHECK_THAT(rejection(), says("report may read a column that dbt marks") && says("Run `dbt compile`"));
  report["compiled_code"] = "select handle as note, id as size from shop.raw.orders";
  check_only_note_is_masked();
}

TEST_CASE_METHOD(DbtReport, "a mark does not pass upstream to what only chooses its values") {
  const std::string note = GENERATE("string_agg(handle order by id)", "last_value(handle) over (order by id)",
                                    "arg_max(handle, id)", "case when id > 1 then null else handle end");
  Manifest::column(model("report", "source.shop.app.orders", "select " + note + " as note, 1 as size from " + k_source),
                   "note", k_marked);
  rules("");
  CHECK_THAT(ask({"FROM shop.raw.orders WHERE id = 4"})[0], says("[4,") && !says("SECRET"));
}

TEST_CASE_METHOD(DbtReport, "a column that only shares a marked one's name passes no mask on") {
  Manifest::column(source(), "handle", k_marked);
  orders()["raw_code"] = "select id, 'other' as handle from {{ ref('stg_orders') }}";
  model("report", "model.shop.fct_orders", "select 1 as note, handle as size from {{ ref('fct_orders') }}");
  rules("");
  CHECK_THAT(ask({"SELECT size FROM report"})[0], says("SHOWN"));
}

TEST_CASE_METHOD(DbtReport, "a mark follows its values through a hook that writes them") {
  Manifest::column(source(), "handle", k_marked);
  model("report", "", "select '' as note, 1 as size")["config"]["post-hook"] =
      Json::parse(R"j([{"sql": "update {{ this }} set note = (select max(handle) from raw.orders)"},
                       {"sql": "create index i on {{ this }} (size)"}])j");
  check_only_note_is_masked();
}

TEST_CASE_METHOD(DbtReport, "a CTE that has a marked table's name is not that table") {
  Manifest::column(source(), "handle", k_marked);
  model("report", "", "with orders as (select 1 as handle) select handle as size, 1 as note from orders");
  rules("");
  CHECK_THAT(ask({"SELECT size FROM report"})[0], says("SHOWN"));
}

TEST_CASE_METHOD(DbtReport, "a mark passes between a seed and the source that names its table") {
  Json& seed = manifest.model("seeded", R"({"resource_type": "seed", "alias": "orders", "schema": "raw"})");
  const bool on_seed = GENERATE(true, false);
  Manifest::column(on_seed ? seed : source(), "handle", k_marked);
  model("report", on_seed ? "source.shop.app.orders" : "model.shop.seeded",
        "select handle as note, id as size from " + (on_seed ? k_source : "{{ ref('seeded') }}"));
  check_only_note_is_masked();
}

TEST_CASE_METHOD(DbtReport, "a mark covers the name that an ephemeral model gives its values") {
  ephemeral("select id as size, handle as note from " + k_source);
  const std::string cte = "with __dbt__cte__passing as (select id as size, handle as note from shop.raw.orders) ";
  model("stg_orders", "model.shop.passing", "select size as id, {{ c() }} as who from {{ ref('passing') }}",
        cte + "select size as id, note as who from __dbt__cte__passing");
  model("report", "model.shop.passing", "select * from {{ ref('passing') }}",
        GENERATE(true, false) ? cte + "select * from __dbt__cte__passing" : "");
  Manifest::column(staged(), "who", k_marked);
  check_only_note_is_masked();
}

TEST_CASE_METHOD(DbtReport, "a mark is traced through each branch of an ephemeral model") {
  ephemeral("select id, {% if target.name == 'prod' %} handle {% else %} null {% endif %} as tag from " + k_source);
  model("stg_orders", "model.shop.passing", "select id, {{ c() }} as who from {{ ref('passing') }}",
        "with __dbt__cte__passing as (select id, null as tag from shop.raw.orders) "
        "select id, tag as who from __dbt__cte__passing");
  Manifest::column(staged(), "who", k_marked);
  rules("");
  CHECK_THAT(ask({"FROM shop.raw.orders WHERE id = 4"})[0], says("[4,") && !says("SECRET"));
}

TEST_CASE_METHOD(DbtReport, "a mark is traced to a table that a variable names, or else stops the run") {
  Json& report = model("report", "", "select handle as note, id as size from {{ var('table') }}");
  Manifest::column(report, "note", k_marked);
  rules("");
  CHECK_THAT(rejection(), says("report.note as personal") && says("Run `dbt compile`"));
  report["compiled_code"] = "select handle as note, id as size from raw.orders";
  rules("");
  CHECK_THAT(ask({"FROM shop.raw.orders WHERE id = 4"})[0], says("[4,") && !says("SECRET"));
}

TEST_CASE_METHOD(DbtReport, "each new column is masked where a model reshapes a marked one, unless it says otherwise") {
  Manifest::column(source(), "handle", k_marked);
  const std::string raw = GENERATE(
      "select f.value as note, id as size from SOURCE, lateral flatten(input => handle) f",
      "with o as (from SOURCE) unpivot o on handle into name size value note", "pivot SOURCE on id using max(handle)",
      "select columns('h.*') as note, id as size from SOURCE", "frame['note'] = frame['handle']");
  Json& report = model("report", "source.shop.app.orders", util::replace_all(raw, "SOURCE", k_source));
  if (raw.starts_with("frame")) report["language"] = "python";
  rules("");
  CHECK_THAT(ask({"FROM report"})[0], says("•••") && !says("SHOWN") && !says("SECRET"));
  Manifest::column(report, "size", R"({"meta": {"made_from": ["id"]}})");
  check_only_note_is_masked();
}

}  // namespace datacharter::test
