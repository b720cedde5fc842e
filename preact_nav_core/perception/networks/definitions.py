"""The one definition of each network, in torch. A GPU runs it as it is, and a CPU runs its export.

Each function is named for the key of `perception` that gives its model.
"""

from collections.abc import Callable, Mapping
from itertools import product
from typing import Any, NamedTuple

from preact_nav_core.devices import pretrained, torch, transformers
from preact_nav_core.errors import PreactError

_DINO_LAYER_SHARES = (2 / 3, 5 / 6, 1)


class Graph(NamedTuple):
    """One tensor in, and any number out."""

    forward: Callable[[torch.Tensor], tuple[torch.Tensor, ...]]
    example: torch.Tensor
    free_axes: tuple[int, ...]
    bulk: torch.nn.Module | None = None  # it may run in eight bits, and masks no token
    rounds_its_resnet: bool = False  # to eight bits


class Definition(NamedTuple):
    model: torch.nn.Module
    facts: dict[str, Any]  # as JSON
    graphs: Mapping[str, Graph]
    tokenizer: Any = None


def match_model(name: str, dtype: torch.dtype) -> Definition:
    model = pretrained(transformers.AutoModel, name, dtype=dtype)
    if not isinstance(model, transformers.SiglipModel):
        raise _wrong_kind("match_model", "a SigLIP", name, model.config)
    vision, text = model.vision_model, model.text_model

    def tokens(pixels: torch.Tensor) -> tuple[torch.Tensor]:
        embedded = vision.embeddings(pixels, interpolate_pos_encoding=True)
        return (vision.post_layernorm(vision.encoder(embedded).last_hidden_state),)

    text_tokens = text.config.max_position_embeddings
    graphs = {
        "tokens": _of_pictures(tokens, vision.config.patch_size, vision.encoder),
        "pooled": Graph(
            lambda some: (_unit(vision.head(some)),),
            torch.zeros(2, 3, vision.config.hidden_size),
            (0, 1),
            vision.head.mlp,
        ),
        "text": Graph(
            lambda ids: (_unit(text(input_ids=ids).pooler_output),),
            torch.zeros(1, text_tokens, dtype=torch.long),
            (),
            text.encoder,
        ),
    }
    facts = {"scale": model.logit_scale.float().exp().item(), "bias": model.logit_bias.item()}
    return Definition(model, facts, graphs, _tokenizer(name, text_tokens, is_padded=True))  # as in its training


def ground_model(name: str, dtype: torch.dtype) -> Definition:
    model = pretrained(transformers.AutoModel, name, dtype=dtype)
    layers = [round(share * model.config.num_hidden_layers) for share in _DINO_LAYER_SHARES]

    def features(pixels: torch.Tensor) -> tuple[torch.Tensor]:
        states = model(pixels, output_hidden_states=True).hidden_states
        return (_unit(model.layernorm(torch.stack([states[layer][0] for layer in layers], dim=1))),)

    facts = {"features_per_patch": len(layers) * model.config.hidden_size}
    return Definition(model, facts, {"features": _of_pictures(features, model.config.patch_size, model)})


def detector_model(name: str, dtype: torch.dtype) -> Definition:
    config = pretrained(transformers.AutoConfig, name)
    if config.model_type != "detr":
        raise _wrong_kind("detector_model", "a DETR", name, config)
    options = _without_timm(config) | {"config": config, "dtype": dtype}
    model = pretrained(transformers.DetrForObjectDetection, name, **options)

    def boxes(pixels: torch.Tensor) -> tuple[torch.Tensor, ...]:
        found = model(pixels)
        return found.logits[0].float().softmax(dim=-1)[:, :-1], found.pred_boxes[0]  # the last class is for nothing

    facts = {"names": [config.id2label.get(label, "") for label in range(max(config.id2label) + 1)]}
    graph = _of_pictures(boxes, 32)
    has_resnet = isinstance(config.backbone_config, transformers.ResNetConfig)
    return Definition(model, facts, {"boxes": graph, "rough_boxes": graph._replace(rounds_its_resnet=has_resnet)})


def proposal_model(name: str, dtype: torch.dtype) -> Definition:
    model = pretrained(transformers.OwlViTForObjectDetection, name, dtype=dtype)
    vision, text, head = model.config.vision_config, model.owlvit.text_model, model.class_head

    def boxes(pixels: torch.Tensor) -> tuple[torch.Tensor, ...]:
        grid, _ = model.image_embedder(pixels, interpolate_pos_encoding=True)
        tokens = grid.flatten(1, 2)
        scale = head.elu(head.logit_scale(tokens[0])) + 1
        found = model.box_predictor(tokens, grid, interpolate_pos_encoding=True)[0]
        return found, scale * _unit(head.dense0(tokens[0])), (scale * head.logit_shift(tokens[0]))[:, 0]

    def query(ids: torch.Tensor) -> tuple[torch.Tensor]:
        return (_unit(model.owlvit.text_projection(text(input_ids=ids).pooler_output)),)

    graphs = {
        "boxes": _of_pictures(boxes, vision.patch_size, model.owlvit.vision_model.encoder),
        "text": Graph(query, torch.zeros(1, 5, dtype=torch.long), (1,)),
    }
    facts = {"image_size": vision.image_size, "patch_size": vision.patch_size}
    return Definition(model, facts, graphs, _tokenizer(name, text.config.max_position_embeddings, is_padded=False))


def depth_model(name: str, dtype: torch.dtype) -> Definition:
    config = pretrained(transformers.AutoConfig, name)
    if config.model_type != "depth_anything":
        raise _wrong_kind("depth_model", "a Depth Anything model", name, config)
    model = pretrained(transformers.DepthAnythingForDepthEstimation, name, dtype=dtype)
    graph = _of_pictures(lambda pixels: (model(pixels).predicted_depth[0],), config.patch_size)
    facts = {"patch_size": config.patch_size, "is_metric": config.depth_estimation_type == "metric"}
    return Definition(model, facts, {"depth": graph})


def labels_from(name: str, _: torch.dtype) -> Definition:
    return Definition(torch.nn.Module(), {"names": [*pretrained(transformers.AutoConfig, name).id2label.values()]}, {})


def _of_pictures(
    forward: Callable[[torch.Tensor], tuple[torch.Tensor, ...]], patch: int, bulk: torch.nn.Module | None = None
) -> Graph:
    """One at a time, of any size."""
    return Graph(forward, torch.zeros(1, 3, 5 * patch, 7 * patch), (2, 3), bulk)


def _unit(embeddings: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.normalize(embeddings.float(), dim=-1)


def _tokenizer(name: str, most_tokens: int, *, is_padded: bool) -> Any:
    """One of the `tokenizers` library, which loads without transformers."""
    wrapped = pretrained(transformers.AutoTokenizer, name)
    if not hasattr(wrapped, "backend_tokenizer"):
        raise PreactError(f"The model '{name}' has no fast tokenizer. Choose one with a tokenizer.json.")
    wrapped("", padding="max_length" if is_padded else False, truncation=True, max_length=most_tokens)
    return wrapped.backend_tokenizer  # which keeps the options of its last call


def _wrong_kind(key: str, wanted: str, name: str, config: Any) -> PreactError:
    return PreactError(f"perception.{key} must name {wanted}, but '{name}' is a {config.model_type}.")


def _without_timm(config: Any) -> dict[str, Any]:
    """The published weights are named for timm, which needs torchvision. transformers has the same ResNet."""
    if getattr(config.backbone_config, "backbone", None) != "resnet50":
        return {}
    config.backbone_config = transformers.ResNetConfig(out_features=["stage4"])
    names = {r"model\.conv1\.": "model.embedder.embedder.convolution."}
    names[r"model\.bn1\."] = "model.embedder.embedder.normalization."
    for stage, (index, (old, new)) in product(range(4), enumerate([("conv", "convolution"), ("bn", "normalization")])):
        before, after = rf"layer{stage + 1}\.(\d)", rf"encoder.stages.{stage}.layers.\1"
        names[rf"{before}\.downsample\.{index}\."] = f"{after}.shortcut.{new}."
        names |= {rf"{before}\.{old}{layer + 1}\.": f"{after}.layer.{layer}.{new}." for layer in range(3)}
    return {"key_mapping": names}
