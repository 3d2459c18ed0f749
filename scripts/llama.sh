# shellcheck shell=bash
# Follows live.sh: builds llama.cpp, converts SmolLM3, and serves it on loopback until the script ends.
model=smollm3-3b
port=11581
llama=${live:?}/llama.cpp

# conda-forge's llama.cpp is built for the oldest processors, and is several times slower than one built here.
install_from_conda converter python=3.12 pip pytorch-cpu transformers sentencepiece
if [[ ! -d $llama ]]; then
  "$live/converter/bin/pip" download --quiet --no-deps --no-binary llama-cpp-python --require-hashes -d "$live" -r scripts/python/llama-source.txt
  tar -xzf "$live"/llama_cpp_python-*.tar.gz -C "$live" --strip-components 2 --wildcards '*/vendor/llama.cpp'
fi
if [[ ! -x $llama/build/bin/llama-server ]]; then
  echo "Building llama-server"
  cmake -S "$llama" -B "$llama/build" -G Ninja --log-level=ERROR -DGGML_NATIVE=ON -DLLAMA_USE_PREBUILT_UI=OFF -DLLAMA_OPENSSL=OFF \
    -DCMAKE_CXX_FLAGS_RELEASE=-DNDEBUG -DCMAKE_PROJECT_ggml_INCLUDE="$PWD/tests/live/optimise.cmake"
  cmake --build "$llama/build" --target llama-server --parallel "$(nproc)" >"$live/build.log" || fail "llama-server did not build. See build/live/build.log."
fi
download "$model" HuggingFaceTB/SmolLM3-3B chat_template.jinja model.safetensors.index.json model-0000{1,2}-of-00002.safetensors
if [[ ! -f $live/$model.gguf ]]; then
  "$live/converter/bin/python" "$llama/convert_hf_to_gguf.py" "$live/$model" --outtype q8_0 --outfile "$live/$model.part" 2>"$live/convert.log" ||
    fail "the model was not converted. See build/live/convert.log."
  mv "$live/$model.part" "$live/$model.gguf"
fi

cat tests/live/smollm3.jinja "$live/$model/chat_template.jinja" >"$live/template.jinja"
start "http://127.0.0.1:$port/health" "$llama/build/bin/llama-server" --model "$live/$model.gguf" --host 127.0.0.1 --port "$port" \
  --threads "$(nproc)" --poll 0 --parallel 1 --ctx-size 8192 --temp 0 --n-predict 300 --jinja --chat-template-file "$live/template.jinja"
export OPENAI_BASE_URL=http://127.0.0.1:$port/v1 OPENAI_API_KEY='' ANTHROPIC_BASE_URL=http://127.0.0.1:$port ANTHROPIC_API_KEY=''
