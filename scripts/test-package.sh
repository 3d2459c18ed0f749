#!/usr/bin/env bash
# Runs the example and a PostgreSQL workspace, away from the checkout, from what `make package` built: the unpacked
# tarball, and the installed .deb. With --clone, from `make install` in a fresh clone too, which builds everything again.
set -euo pipefail
cd "$(dirname "$0")/.."
checkout=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
server=$(scripts/servers.sh start postgres)
eval "$server"
trap '"$checkout/scripts/servers.sh" stop; rm -rf "$work"' EXIT

psql -Xq -v ON_ERROR_STOP=1 -h "$REMOTE_SOCKETS" -p "$REMOTE_POSTGRES_PORT" -U postgres <<'SQL'
CREATE TABLE customer (id integer, remark text);
INSERT INTO customer VALUES (3, 'overdue'), (4, 'settled');
CREATE ROLE reader LOGIN PASSWORD 'only-for-this-test';
GRANT SELECT ON customer TO reader;
SQL

# check_postgres NAME PROGRAM
check_postgres() {
  cd "$(mktemp -d -p "$work")"
  cat >charter.yaml <<YAML
version: 1
engine: shop
sources:
  shop:
    type: postgres
    connection: { host: 127.0.0.1, port: $REMOTE_POSTGRES_PORT, database: postgres, user: reader, sslmode: disable }
    credentials: { password: "\${SHOP_PASSWORD}" }
    pii: { customer: [remark] }
YAML
  mkdir evals
  # DuckDB would make the half 3.5.
  cat >evals/shop.yaml <<'YAML'
version: 1
cases:
  - question: SELECT sum(id) / 2 FROM customer
    expect: [{ type: result_scalar, equals: 3 }, { type: result_scalar, sql: SELECT sum(id) / 2 FROM customer }]
  - question: SELECT remark FROM customer
    expect: [{ type: answer_contains, value: ••• }, { type: answer_excludes, value: overdue }]
YAML
  # It runs the question as SQL, and answers with the result.
  cat >agent.sh <<'AGENT'
curl -fsS --noproxy '*' -H 'Content-Type: application/json' "$DATACHARTER_MCP_URL" \
  -d '{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "query", "arguments": {"sql": "'"$(cat)"'"}}}'
AGENT
  SHOP_PASSWORD=only-for-this-test "$2" eval --agent 'bash agent.sh' --no-sandbox --threshold 1 >eval.log 2>&1 ||
    { cat eval.log && exit 1; }
  grep -q 'on postgres' eval.log
  grep '2 of 2 passed' eval.log | sed "s/^/$1 on PostgreSQL: /"
}

# check NAME PREFIX
check() {
  local program=$2/bin/datacharter
  if ldd "$program" | grep -F -e "$checkout" -e "$work/clone" -e 'not found'; then exit 1; fi
  test -f "$2/share/datacharter/schemas/suite.schema.json"
  bash -c 'source "$1/share/bash-completion/completions/datacharter"; COMP_WORDS=("$1/bin/datacharter" eval --thr) COMP_CWORD=2
    _datacharter; [[ ${COMPREPLY[*]} == --threshold ]]' bash "$2"
  cd "$(mktemp -d -p "$work")"
  "$program" init --demo >/dev/null
  "$program" eval --compare-guides --replay recording.jsonl --quiet | grep 'lift: ' | sed "s/^/$1: /"
  check_postgres "$1" "$program"
  cd "$checkout"
}

mkdir "$work/moved here"
tar -xzf build/package/datacharter-*.tar.gz -C "$work/moved here" --strip-components 1
check tarball "$work/moved here"

# Under a root of its own, so that the machine is left as it was. Its dependencies are checked against the machine's.
mkdir -p "$work/root/var/lib/dpkg"
cp /var/lib/dpkg/status "$work/root/var/lib/dpkg/"
mkdir "$work/bin" && ln -s /bin/true "$work/bin/ldconfig"
PATH=$work/bin:$PATH:/usr/sbin:/sbin dpkg --root "$work/root" --force-not-root --force-script-chrootless --log /dev/null --install build/package/datacharter_*.deb >"$work/dpkg.log" 2>&1 ||
  { cat "$work/dpkg.log" && exit 1; }
check deb "$work/root/usr"

if [[ ${1:-} == --clone ]]; then
  git clone --quiet "file://$checkout" "$work/clone"
  make -C "$work/clone" install PREFIX="$work/prefix" >/dev/null
  rm -rf "$work/clone"
  check clone "$work/prefix"
fi
