#!/usr/bin/env bash
# Runs the tests of the sources that need DuckDB's extensions, against PostgreSQL, MariaDB and a file server that it
# starts on loopback. Takes the test program, then any arguments for it. `scripts/setup.sh --remote` installs the parts.
set -euo pipefail
tests=$(realpath "$1")
shift
cd "$(dirname "$0")/.."

work=$(mktemp -d)
servers=()
finish() {
  if ((${#servers[@]})); then kill "${servers[@]}" || true; fi
  wait
  rm -rf "$work"
}
trap finish EXIT

# await NAME COMMAND...: waits for a server to answer.
await() {
  for _ in {1..300}; do
    if "${@:2}" >/dev/null 2>&1; then return; fi
    sleep 0.1
  done
  cat "$work/$1.log" >&2
  echo "test-remote: $1 did not start" >&2
  exit 1
}

read -r REMOTE_POSTGRES_PORT REMOTE_MYSQL_PORT REMOTE_HTTPS_PORT REMOTE_S3_PORT < <(
  python3 -c 'import socket; print(*[s.getsockname()[1] for s in [socket.create_server(("127.0.0.1", 0)) for _ in range(4)]])'
)
export REMOTE_POSTGRES_PORT REMOTE_MYSQL_PORT REMOTE_HTTPS_PORT REMOTE_S3_PORT
export REMOTE_DUCKDB=$PWD/build/remote REMOTE_EXTENSIONS=$PWD/build/remote/extensions
export REMOTE_HOME=$work/home REMOTE_SOCKETS=$work REMOTE_FILES=$work/files REMOTE_CERTIFICATE=$work/certificate.pem
mkdir -p "$REMOTE_HOME" "$REMOTE_FILES/shop"

# PostgreSQL will not run as root.
as_owner=()
if ((EUID == 0)); then
  as_owner=(setpriv --reuid nobody --regid nogroup --clear-groups)
  chown nobody "$work"
fi
postgres_bin=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -1)
(cd "$work" && "${as_owner[@]}" "$postgres_bin/initdb" --no-sync -E UTF8 --locale=C -U postgres --auth-local=trust --auth-host=scram-sha-256 postgres >/dev/null)
"${as_owner[@]}" "$postgres_bin/postgres" -D "$work/postgres" -h 127.0.0.1 -p "$REMOTE_POSTGRES_PORT" -k "$work" -F \
  -c log_statement=all 2>"$work/postgres.log" &
servers+=($!)

mariadb_options=(--no-defaults --datadir="$work/mariadb" --user="$(id -un)" --innodb-log-file-size=4M)
mariadb-install-db "${mariadb_options[@]}" --auth-root-authentication-method=normal --skip-test-db >/dev/null
/usr/sbin/mariadbd "${mariadb_options[@]}" --bind-address=127.0.0.1 --port="$REMOTE_MYSQL_PORT" --socket="$work/mysql" \
  --general-log --general-log-file="$work/mysql.log" 2>"$work/mariadb.log" &
servers+=($!)

openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1 \
  -keyout "$work/key.pem" -out "$REMOTE_CERTIFICATE" 2>/dev/null
python3 tests/remote/file_server.py "$REMOTE_FILES" "$REMOTE_CERTIFICATE" "$work/key.pem" "$REMOTE_HTTPS_PORT" "$REMOTE_S3_PORT" 2>"$work/files.log" &
servers+=($!)

await postgres "$postgres_bin/pg_isready" -h "$work" -p "$REMOTE_POSTGRES_PORT"
await mariadb mariadb --no-defaults -S "$work/mysql" -u root -e 'SELECT 1'
await files bash -c ": </dev/tcp/127.0.0.1/$REMOTE_S3_PORT"
"$tests" "${@:-[remote]}"
