"""Small real models, and tiny ones with random weights."""

import pytest
import torch
import transformers

from p3core.diffusion.sampler import gradient
from p3core.inference.defaults import ENTAILMENT_MODEL
from p3core.inference.pretrained import checkpoint, on_device
from p3core.stance.distil import distil_sides
from p3core.stance.lessons import lesson
from tests.news import SHARED_WORDS, SIDE_WORDS, prose

INSTRUCT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_TINY = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}


def tiny_checkpoint(kind, folder, tokenizer=None, **sizes):
    """By default with RoBERTa's tokenizer."""
    tokenizer = tokenizer or transformers.AutoTokenizer.from_pretrained(checkpoint(ENTAILMENT_MODEL))
    torch.manual_seed(0)
    model = kind(kind.config_class(vocab_size=len(tokenizer), **sizes))
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model


def tiny_roberta(kind, folder, tokenizer=None, **sizes):
    return tiny_checkpoint(kind, folder, tokenizer, **_TINY | sizes)


def tiny_llama(folder, tokenizer, kind=transformers.LlamaForCausalLM, **sizes):
    return tiny_checkpoint(kind, folder, tokenizer, **_TINY | {"num_key_value_heads": 1} | sizes)


def word_tokenizer(words):
    """RoBERTa's special tokens and these whole words: a vocabulary small enough to diffuse over in no time."""
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    special = {"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    backend = Tokenizer(models.WordLevel({w: n for n, w in enumerate([*special.values(), *words])}, "<unk>"))
    backend.pre_tokenizer = pre_tokenizers.Whitespace()
    backend.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **special)


def knowing_encoder(folder):
    """A tiny RoBERTa for lower-case nonsense. As if pretrained, it already tells each side's words from the others."""
    sided = [word for words in SIDE_WORDS.values() for word in words]
    tokenizer = word_tokenizer([*SHARED_WORDS, *sided, "."])
    model = tiny_roberta(transformers.RobertaModel, folder, tokenizer, initializer_range=0.1)
    table = model.get_input_embeddings().weight.data
    table *= 0.1
    for column, words in enumerate(SIDE_WORDS.values()):
        table[tokenizer.convert_tokens_to_ids(words), column] = 3
    model.save_pretrained(folder)
    return str(folder)


def toy_guide(names=(), ending=lambda side: ""):
    """A bag of words that knows the sides of nonsense."""
    labels = {"left": "-2", "center": "0", "right": "2"}
    texts = ((f"{prose(n, side, 2 + n % 10)}{ending(side)}", side) for n in range(40) for side in labels)
    return distil_sides([lesson(text, labels[side], side) for text, side in texts], names)


def checked_gradient(guide, ids):
    """The guide's gradient toward the left, having compared it with finite differences."""
    ids, logits = on_device(ids), on_device(-torch.arange(ids.shape[2], dtype=torch.double)).expand(ids.shape)
    found = gradient(guide, ids, logits, on_device([0]))
    for seed in range(3):
        direction = on_device(torch.randn(ids.shape, dtype=torch.double, generator=torch.Generator().manual_seed(seed)))
        above, below = (guide(ids, (logits + step * direction).softmax(dim=-1))[0, 0] for step in (1e-6, -1e-6))
        slope = float((found * direction).sum())
        assert abs(slope) > 1e-5 and float(above - below) / 2e-6 == pytest.approx(slope, rel=1e-3)
    lifts, probabilities = gradient(guide, ids, logits, on_device([0]), by_probabilities=True), logits.softmax(dim=-1)
    assert torch.allclose(probabilities * (lifts - (probabilities * lifts).sum(dim=-1, keepdim=True)), found)
    return found
