"""Whole networks through torch.compile, with falling back forbidden. They are tiny, with random weights."""

import os

import pytest

pytest.importorskip("torch_mlir")
torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

pytestmark = pytest.mark.usefixtures("fresh_torch")

ENCODER = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 4, "intermediate_size": 48}
NO_SPECIAL_WORDS = {"bos_token_id": None, "eos_token_id": None, "pad_token_id": 0}


def words(batch, length):
    return torch.randint(1, 100, (batch, length))


def sentences(batch, length):
    mask = torch.ones(batch, length, dtype=torch.int64)
    mask[0, -2:] = 0
    return {"input_ids": words(batch, length), "attention_mask": mask}


def images(batch, _):
    return {"pixel_values": torch.randn(batch, 3, 32, 32)}


def bert():
    return transformers.BertModel(transformers.BertConfig(vocab_size=100, **ENCODER)), sentences


def gpt2():
    config = transformers.GPT2Config(vocab_size=100, n_embd=32, n_layer=2, n_head=4, **NO_SPECIAL_WORDS)
    return transformers.GPT2LMHeadModel(config), lambda batch, length: {"input_ids": words(batch, length)}


def llama():
    config = transformers.LlamaConfig(vocab_size=100, num_key_value_heads=2, **ENCODER, **NO_SPECIAL_WORDS)
    return transformers.LlamaForCausalLM(config), sentences


def mixtral():
    experts = {"num_local_experts": 4, "experts_implementation": "batched_mm"}
    config = transformers.MixtralConfig(vocab_size=100, num_key_value_heads=2, **experts, **ENCODER, **NO_SPECIAL_WORDS)
    return transformers.MixtralForCausalLM(config), sentences


def t5():
    config = transformers.T5Config(vocab_size=100, d_model=32, d_kv=8, d_ff=48, num_layers=1, num_heads=4)
    return transformers.T5ForConditionalGeneration(config), lambda batch, length: {
        **sentences(batch, length),
        "decoder_input_ids": words(batch, length - 1),
    }


def whisper():
    sizes = {"layers": 1, "attention_heads": 4, "ffn_dim": 48}
    halves = {f"{half}_{name}": size for half in ("encoder", "decoder") for name, size in sizes.items()}
    config = transformers.WhisperConfig(
        vocab_size=100,
        d_model=32,
        num_mel_bins=8,
        max_source_positions=10,
        decoder_start_token_id=1,
        **halves,
        **NO_SPECIAL_WORDS,
    )
    return transformers.WhisperForConditionalGeneration(config), lambda batch, length: {
        "input_features": torch.randn(batch, 8, 20),
        "decoder_input_ids": words(batch, length),
    }


def vit():
    return transformers.ViTForImageClassification(
        transformers.ViTConfig(image_size=32, patch_size=8, **ENCODER)
    ), images


def calibrated(model):
    """Batch norms must have seen data, or the values fade to nothing."""
    for module in model.modules():
        if isinstance(module, torch.nn.Conv2d):
            module.reset_parameters()
    torch.optim.swa_utils.update_bn([torch.randn(16, 3, 32, 32)], model)
    return model, images


def resnet():
    config = transformers.ResNetConfig(embedding_size=8, hidden_sizes=[16, 32], depths=[1, 2])
    return calibrated(transformers.ResNetForImageClassification(config))


def mobilenet():
    config = transformers.MobileNetV2Config(depth_multiplier=0.1, expand_ratio=2, finegrained_output=False)
    return calibrated(transformers.MobileNetV2ForImageClassification(config))


MODELS = [bert, gpt2, llama, mixtral, t5, whisper, vit, resnet, mobilenet]


def assert_same(model, compiled, inputs, slack=1e-3):
    """To a share of each result's greatest value."""
    found, expected = (
        [each for each in call(**inputs).values() if torch.is_tensor(each)] for call in (compiled, model)
    )
    assert expected
    for ours, theirs in zip(found, expected, strict=True):
        assert theirs.std() > 1e-4
        torch.testing.assert_close(ours, theirs, rtol=0, atol=slack * float(theirs.abs().max()), check_stride=True)


def compile(model, dynamic=None, **options):
    return torch.compile(
        model, backend="pyopt", fullgraph=True, dynamic=dynamic, options={"fallback": False, **options}
    )


@pytest.mark.parametrize("make", MODELS)
def test_a_model_matches_pytorch(make):
    model, inputs = make()
    assert_same(model.eval(), compile(model), inputs(2, 7))


@pytest.mark.parametrize("make", [bert, gpt2, resnet])
def test_one_compilation_serves_every_size(make):
    model, inputs = make()
    compiled = compile(model.eval(), dynamic=True)
    assert_same(model, compiled, inputs(5, 7))
    with torch.compiler.set_stance("fail_on_recompile"):
        assert_same(model, compiled, inputs(2, 19))


@pytest.mark.parametrize("make", [gpt2, resnet])
def test_frozen_weights(make):
    model, inputs = make()
    assert_same(model.eval(), compile(model, freeze=True), inputs(1, 7))


@pytest.mark.parametrize("norm_first", [False, True])
def test_pytorchs_own_encoder_layer(norm_first):
    activation = "gelu" if norm_first else "relu"
    layer = torch.nn.TransformerEncoderLayer(
        8, 2, 16, activation=activation, batch_first=True, norm_first=norm_first
    ).eval()
    later, padding = torch.ones(5, 5).triu(1).bool(), torch.arange(5) >= torch.tensor([[5], [3], [4]])

    def function(x):
        return layer(x), layer(x, later), layer(x, None, padding), layer(x, later, padding)

    x = torch.randn(3, 5, 8)
    torch.testing.assert_close(compile(function, dynamic=norm_first)(x), function(x))


def test_bf16():
    model, inputs = llama()
    assert_same(model.eval().bfloat16(), compile(model), inputs(2, 7), slack=3e-2)


def assert_generates_the_same(model, prompt, **settings):
    def generate():
        settings.update(do_sample=False, max_new_tokens=12, output_logits=True, return_dict_in_generate=True)
        return model.generate(prompt, attention_mask=torch.ones_like(prompt), **settings)

    expected = generate()
    model.forward = compile(model.forward)
    found = generate()
    assert found.sequences.tolist() == expected.sequences.tolist()
    torch.testing.assert_close(found.logits, expected.logits, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("cache", ["dynamic", "static"])
def test_generating_with_a_key_value_cache(cache):
    assert_generates_the_same(llama()[0].eval(), words(1, 5), cache_implementation=cache)


@pytest.mark.skipif(not os.environ.get("PYOPT_TEST_DOWNLOADS"), reason="set PYOPT_TEST_DOWNLOADS=1 to fetch distilgpt2")
def test_distilgpt2_generates_the_same_tokens():
    name = "distilbert/distilgpt2"
    prompt = transformers.AutoTokenizer.from_pretrained(name)("A compiler is a program that", return_tensors="pt")
    assert_generates_the_same(transformers.AutoModelForCausalLM.from_pretrained(name), prompt.input_ids)
