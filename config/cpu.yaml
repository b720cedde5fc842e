# Runs on a laptop: every model is small and in process. These are also the defaults.
policy:
  name: zero_shot
reasoner:  # loaded only in paper mode, or with a reasoner.role
  backend: transformers
  model: HuggingFaceTB/SmolVLM2-500M-Video-Instruct
sandbox:
  name: reprojection
