# The paper's system (appendix D): UrbanNav, Qwen3.8-27B and Cosmos3-Nano. The paper measured peaks of 52 GiB of
# GPU memory for the VLM and 34 GiB for Cosmos3, so use one card of 141 GB or two of 80 GB. On one card:
#
#   vllm serve Qwen/Qwen3.8-27B --host 127.0.0.1 --port 8000 --max-model-len 16384 --max-num-seqs 16 --gpu-memory-utilization 0.55
#   preact-nav sim --profile paper --set policy.checkpoint=RUN/checkpoints/last.pth --out paper-run
#
# Install vLLM in a virtual environment of its own. UrbanNav's authors publish no weights: RUN is your own training
# run. Cosmos3's guardrail needs `pip install cosmos_guardrail`, and access to nvidia/Cosmos-1.0-Guardrail and
# nvidia/Cosmos-Guardrail1. docs/models.md has more.
harness:
  mode: paper
  budget: 2
  experience_records: 4
  subgoal_lifetime: 6
policy:
  name: urbannav
reasoner:
  backend: openai
  server: vllm
  url: http://127.0.0.1:8000/v1
  model: Qwen/Qwen3.8-27B
sandbox:
  name: cosmos3
  model: nvidia/Cosmos3-Nano
  resolution: 480
  steps: 30
  guidance: 1.0
  flow_shift: 10.0
  seed: 0
  # The paper gives neither. These follow NVIDIA's own use of camera poses.
  translation_scale: 10.0
  fps: 30
