#!/usr/bin/env bash
# Runs the example through real Ollama and real llama.cpp, on loopback, with a small model from Hugging Face.
# Takes the binary, then any further flags for `eval`. Servers, weights and reports are kept in build/live.
set -euo pipefail
cd "$(dirname "$0")/.."

binary=$1
shift
live=$PWD/build/live
repository=HuggingFaceTB/SmolLM2-1.7B-Instruct
model=smollm2-1.7b-instruct
llama_port=11581
export OLLAMA_HOST=127.0.0.1:11580 OLLAMA_MODELS=$live/models OLLAMA_NO_CLOUD=1
server=

fail() {
  echo "test-live: $*" >&2
  exit 1
}

install_server() {
  [[ ! -d $live/$1 ]] || return 0
  command -v micromamba >/dev/null || fail "install micromamba, which fetches the servers from conda-forge."
  echo "Installing $2 into build/live"
  micromamba create --quiet --yes --prefix "$live/$1" --channel conda-forge "$2"
}

download_weights() {
  local file
  for file in config.json generation_config.json special_tokens_map.json tokenizer.json tokenizer_config.json model.safetensors; do
    [[ ! -f $live/weights/$file ]] || continue
    echo "Downloading $repository/$file"
    curl -fsSL --create-dirs -o "$live/weights/$file.part" "https://huggingface.co/$repository/resolve/main/$file"
    mv "$live/weights/$file.part" "$live/weights/$file"
  done
}

# start ADDRESS COMMAND...: runs a server until `stop`, and waits for it to answer at ADDRESS.
start() {
  local address=$1
  shift
  "$@" >"$live/${1##*/}.log" 2>&1 &
  server=$!
  curl -fs --noproxy '*' --retry 60 --retry-delay 1 --retry-all-errors -o /dev/null "$address" || fail "$1 did not start. See its log in build/live."
  kill -0 "$server" || fail "something else answers at $address."
}

stop() {
  if [[ -n $server ]] && kill "$server"; then wait "$server" || true; fi
  server=
}
trap stop EXIT

# evaluate NAME FLAGS...: the run must have no error, and the model must have got a query through.
evaluate() {
  local report=$live/$1.json
  shift
  "$binary" eval examples/ecommerce --model "$model" --param temperature=0 --param max_tokens=300 --max-turns 4 --json "$report" "$@"
  grep -q '"covered": \[$' "$report" || fail "no query succeeded. See $report."
}

install_server ollama 'ollama=0.24.0=cpu*'
install_server llama 'llama.cpp=*=cpu*'
download_weights

echo "== Ollama"
start "http://$OLLAMA_HOST/api/version" "$live/ollama/bin/ollama" serve
cp tests/live/Modelfile "$live"
"$live/ollama/bin/ollama" show "$model" >/dev/null 2>&1 || "$live/ollama/bin/ollama" create "$model" --quantize q8_0 --file "$live/Modelfile"
evaluate ollama --local --compare-guides --record "$live/recording.jsonl" "$@"
weights=$("$live/ollama/bin/ollama" show "$model" --modelfile | sed -n 's/^FROM //p')
stop

# One slot, and our default pacing: the server queues what it cannot take.
echo "== llama.cpp"
start "http://127.0.0.1:$llama_port/health" "$live/llama/bin/llama-server" --model "$weights" --host 127.0.0.1 --port "$llama_port" \
  --parallel 1 --ctx-size 8192 --jinja --chat-template-file tests/live/template.jinja
OPENAI_BASE_URL=http://127.0.0.1:$llama_port/v1 OPENAI_API_KEY='' evaluate llama "$@"
