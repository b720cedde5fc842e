# A strong VLM on a server chooses where to go, and measurement can veto it. Start the server first:
#
#   vllm serve Qwen/Qwen3.8-27B --host 127.0.0.1 --port 8000 --max-model-len 16384 --max-num-seqs 16
#
# Its weights take 52 GiB of GPU memory, so use a card of 80 GB. For one of 48 GB, serve Qwen/Qwen3.8-27B-FP8
# and set reasoner.model to that name. Everything else runs on a CPU. docs/models.md has more.
harness:
  mode: grounded
policy:
  name: zero_shot
reasoner:
  backend: openai
  server: vllm
  url: http://127.0.0.1:8000/v1
  model: Qwen/Qwen3.8-27B
  role: lead
sandbox:
  name: reprojection
