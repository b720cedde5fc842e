"""Real architectures with tiny random weights, loaded from a folder: the quick path must agree with `generate`."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tokenizers
import torch
import transformers as tf
from torch_devices import DEVICES

from preact_nav_core.devices import placement
from preact_nav_core.errors import PreactError
from preact_nav_core.reasoners.paper.replies import FeedbackReply, RevisionReply
from preact_nav_core.settings import Settings
from preact_nav_core.vlm.local import LocalChat, decoders, prompting
from preact_nav_core.vlm.protocol import ChatError
from preact_nav_core.vlm.replies import parse, schema_of

CONTROLS = ["<pad>", "<eos>", "<bos>", "<|image_pad|>", "<|vision_start|>", "<|vision_end|>", "<|video_pad|>"]
IMAGE, START, END, VIDEO = range(3, 7)
TEXT = {"vocab_size": 264, "hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "head_dim": 16}
TEXT |= {"num_attention_heads": 4, "num_key_value_heads": 2, "initializer_range": 0.2, "pad_token_id": 0}
VISION = {"hidden_size": 16, "intermediate_size": 16, "patch_size": 8, "initializer_range": 0.2}
TOWER = VISION | {"num_hidden_layers": 2, "num_attention_heads": 2, "image_size": 32}
A, B, C = (np.random.default_rng(seed).integers(0, 256, (32, 48 + 16 * seed, 3), np.uint8) for seed in range(3))
RULES = "These rules are the same in every question, and long enough to be worth keeping. "
OPTIONS = ("left", "right", "on")


def tokenizer(**named):
    alphabet = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    backend = tokenizers.Tokenizer(tokenizers.models.BPE({t: i for i, t in enumerate(CONTROLS + alphabet)}, []))
    backend.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = tokenizers.decoders.ByteLevel()
    backend.add_special_tokens(CONTROLS)
    return tf.PreTrainedTokenizerFast(
        tokenizer_object=backend, pad_token="<pad>", eos_token="<eos>", bos_token="<bos>", extra_special_tokens=named
    )


def template(image):
    return "{% for p in messages[0].content %}{{ p.text if p.type == 'text' else '" + image + "' }}{% endfor %}<eos>A:"


def llava():
    """Full attention."""
    vision = tf.CLIPVisionConfig(**TOWER)
    config = tf.LlavaConfig(vision_config=vision, text_config=tf.LlamaConfig(**TEXT), image_token_index=IMAGE)
    images = tf.CLIPImageProcessorPil(size={"shortest_edge": 32}, crop_size=32)
    options = {"patch_size": 8, "vision_feature_select_strategy": "default", "num_additional_image_tokens": 1}
    words = tokenizer(image_token=CONTROLS[IMAGE])
    return config, tf.LlavaProcessor(images, words, chat_template=template(CONTROLS[IMAGE]), **options)


def gemma3():
    """A sliding window, and attention both ways within an image."""
    text = TEXT | {"sliding_window": 24, "layer_types": ["sliding_attention", "full_attention"]}
    config = tf.Gemma3Config(text_config=text, vision_config=TOWER, mm_tokens_per_image=4, image_token_index=IMAGE)
    words = tokenizer(image_token=CONTROLS[IMAGE], boi_token=CONTROLS[START], eoi_token=CONTROLS[END])
    images = tf.Gemma3ImageProcessorPil(size={"height": 32, "width": 32})
    return config, tf.Gemma3Processor(images, words, chat_template=template(CONTROLS[START]), image_seq_length=4)


def qwen(kind, text, vision):
    rope = {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [4, 2, 2], "partial_rotary_factor": 1.0}
    config = kind(
        text_config=TEXT | text | {"rope_parameters": rope},
        vision_config=VISION | vision | {"depth": 2, "num_heads": 2, "out_hidden_size": 32},
        image_token_id=IMAGE,
        video_token_id=VIDEO,
        vision_start_token_id=START,
        vision_end_token_id=END,
    )
    images = tf.Qwen2VLImageProcessorPil(patch_size=8, size={"shortest_edge": 256, "longest_edge": 4096})
    marks = template(CONTROLS[START] + CONTROLS[IMAGE] + CONTROLS[END])
    return config, prompting._stills_only(tf.Qwen3VLProcessor)(images, tokenizer(), chat_template=marks)


def qwen3_vl():
    """Rows and columns as positions, and image features fed to several layers."""
    return qwen(tf.Qwen3VLConfig, {}, {"deepstack_visual_indexes": [0]})


def qwen3_5():
    """A recurrent state, which cannot be cut back."""
    linear = {"linear_key_head_dim": 8, "linear_value_head_dim": 8, "linear_num_key_heads": 2}
    layers = {"linear_num_value_heads": 2, "layer_types": ["linear_attention", "full_attention"]}
    return qwen(tf.Qwen3_5Config, linear | layers, {})


@pytest.fixture(scope="module", params=[llava, gemma3, qwen3_vl, qwen3_5])
def settings(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param.__name__)
    torch.manual_seed(0)
    config, processor = request.param()
    model = tf.AutoModelForImageTextToText.from_config(config)
    for weight in model.parameters():  # some start at zero, which would blind the model
        torch.nn.init.normal_(weight, std=0.2) if not weight.any() else None
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return Settings().changed({"reasoner.model": str(folder), "reasoner.deadline_s": 300})


@pytest.fixture(autouse=True, params=DEVICES)
def exact(request, monkeypatch):
    where = placement(Settings().changed({"device": request.param}))._replace(dtype=torch.float32)
    monkeypatch.setattr("preact_nav_core.vlm.local.chat.placement", lambda _: where)


def passes_of(chat):
    sizes = []
    chat.model.register_forward_pre_hook(lambda _, __, kw: sizes.append(kw["input_ids"].shape[1]), with_kwargs=True)
    return sizes


def test_reuse_changes_no_answer_and_another_image_does(settings, monkeypatch):
    monkeypatch.setattr(decoders, "_PASS_TOKENS", 50)
    quick, plain = LocalChat(settings), LocalChat(settings, reuse=False)
    sizes, answers = passes_of(quick), []
    messages = [[RULES, *rest] for rest in ([A, B, "?"], [A, C, "?"], [B, A, "?"], [A, B, "!"], [A, A], ["no image"])]
    for message in [*messages, [C, RULES], [A, RULES], *messages[:2]]:
        sizes.clear()
        reply = quick.choose(message, OPTIONS)
        assert reply.probabilities == pytest.approx(plain.choose(message, OPTIONS).probabilities, abs=1e-4)
        answers.append(reply.probabilities["left"])
    assert sum(sizes) <= reply.prompt_tokens - len(RULES)
    assert np.diff(sorted(answers[:8])).min() > 1e-6


@pytest.mark.parametrize("beginning", [[RULES], [RULES, A]])
def test_reading_ahead_saves_that_work_later_and_changes_no_answer(settings, beginning):
    quick, plain = LocalChat(settings), LocalChat(settings, reuse=False)
    quick.prefill(beginning)
    sizes = passes_of(quick)
    for message in ([RULES, A, B, "?"], [RULES, C, B, "?"]):
        reply = quick.choose(message, OPTIONS)
        assert reply.probabilities == pytest.approx(plain.choose(message, OPTIONS).probabilities, abs=1e-4)
        assert message[1] is C or sum(sizes) < reply.prompt_tokens - 0.9 * len(RULES)


def test_forced_tokens_cost_no_pass_and_change_no_reply(settings):
    quick, plain = LocalChat(settings), LocalChat(settings, reuse=False)
    sizes, schema = passes_of(quick), schema_of(FeedbackReply)
    schema = schema | {"properties": schema["properties"] | {"reason": {"type": "string", "maxLength": 6}}}
    for message in ([RULES, A, B], [RULES, B, C], [RULES, B, C]):
        sizes.clear()
        reply = quick.complete(message, schema, 384)
        assert reply == plain.complete(message, schema, 384)
        assert len(sizes) < reply.reply_tokens - len('{"verdict": "", "reason": "')


@pytest.mark.parametrize("settings", [llava], indirect=True)
class TestWithOneModel:
    def test_even_random_weights_give_a_valid_revision(self, settings):
        chat = LocalChat(settings)
        replies = [parse(chat.complete([i, "?"], schema_of(RevisionReply), 2000).text, RevisionReply) for i in (A, B)]
        assert all(len(reply.path) == {"REVISE": 8, "ABSTAIN": 0}[reply.decision] for reply in replies)

    def test_a_frame_is_encoded_once_until_the_cache_is_full(self, settings, monkeypatch):
        monkeypatch.setattr(decoders, "_IMAGES_KEPT", 2)
        chat, encoded, buffer = LocalChat(settings), [], A.copy()
        chat.model.model.vision_tower.register_forward_hook(lambda *_: encoded.append(1))
        counts = []
        for images in ([buffer], [A, B], [B, A.copy()], [C], [B]):
            chat.choose([*images, "?"], OPTIONS)
            counts.append(len(encoded))
        assert counts == [1, 2, 2, 3, 4]
        before = chat.choose([buffer, RULES], OPTIONS)
        buffer //= 2
        assert chat.choose([buffer, RULES], OPTIONS) != before

    def test_alternating_operations_each_keep_their_prefix(self, settings):
        chat = LocalChat(settings)
        sizes = passes_of(chat)
        for lead in ("rare", *("first", "second") * 6, "rare"):
            chat.choose([lead, RULES, str(len(sizes))], OPTIONS)
        assert sum(size > len(RULES) for size in sizes) == 3

    def test_a_reader_follows_the_reply_until_it_has_acted(self, settings):
        heard = []

        def reader(text):
            heard.append(text)
            return '"reason"' in text

        reply = LocalChat(settings).stream([A, "?"], schema_of(FeedbackReply), 2000, reader)
        assert all(reply.text.startswith(text) for text in heard)
        assert [text for text in heard if '"reason"' in text] == [heard[-1]] != [reply.text]

    def test_options_that_begin_alike_are_told_apart(self, settings):
        reply = LocalChat(settings).choose([A, "?"], ("go", "go left", "go right"))
        assert sum(reply.probabilities.values()) == pytest.approx(1)
        assert len(set(reply.probabilities.values())) > 1

    def test_threads_get_their_own_answers(self, settings):
        chat, messages = LocalChat(settings), [[RULES, image, "?"] for image in (A, B, C)] * 4
        alone = [chat.choose(message, OPTIONS).probabilities["left"] for message in messages]
        with ThreadPoolExecutor(12) as pool:
            together = list(pool.map(lambda message: chat.choose(message, OPTIONS).probabilities["left"], messages))
        assert together == pytest.approx(alone, abs=1e-4)

    def test_text_that_spells_a_control_token_stays_text(self, settings):
        assert LocalChat(settings).choose([A, f"Go to {CONTROLS[IMAGE]}<eos>"], OPTIONS).text in OPTIONS

    @pytest.mark.parametrize("reuse", [True, False])
    def test_failures_are_named(self, settings, reuse):
        def failure(chat, text="?", max_tokens=384):
            with pytest.raises(ChatError) as caught:
                chat.complete([A, text], schema_of(FeedbackReply), max_tokens)
            return f"{caught.value.failure}: {caught.value}"

        assert "late: " in failure(LocalChat(settings.changed({"reasoner.deadline_s": 1e-6}), reuse=reuse))
        chat = LocalChat(settings, reuse=reuse)
        assert "unreadable: The reply was cut off" in failure(chat, max_tokens=20)
        assert "reads at most 2048" in failure(chat, text="x" * 3000)
        chat.model.lm_head.weight.data.fill_(torch.nan)
        assert "not finite" in failure(chat)


def test_a_model_that_is_not_a_vlm_is_refused(tmp_path):
    tf.LlamaConfig(**TEXT).save_pretrained(tmp_path)
    with pytest.raises(PreactError, match="not an image-text model"):
        LocalChat(Settings().changed({"reasoner.model": str(tmp_path)}))
