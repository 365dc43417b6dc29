"""An encoder-decoder checkpoint, giving several candidates for each text."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from p3core.errors import ModelError
from p3core.inference.pretrained import (
    UnconvertibleError,
    checkpoint,
    configuration,
    converted,
    cores,
    device,
    tokenizer,
    torch_device,
)


class Decoding(NamedTuple):
    beams: int
    candidates: int = 1
    min_tokens: int = 1
    max_tokens: int = 64
    length_penalty: float = 1.0
    no_repeat_run: int = 0  # of tokens


class Writer(Protocol):
    config: dict[str, Any]  # the checkpoint's own decoding settings among them

    def generate(self, texts: Sequence[str], decoding: Decoding) -> list[list[str]]:
        """The best candidates of a beam search for each text, best first."""


def load_writer(name: str) -> Writer:
    if not configuration(name).get("is_encoder_decoder"):
        raise ModelError(f"model {name} is no encoder-decoder. For an instruct model, use the method prompted:{name}")
    try:
        return Seq2Seq(name)
    except UnconvertibleError:
        return TransformersSeq2Seq(name)


def _precision(config: dict[str, Any]) -> str:
    """On a GPU "auto" computes in float16, whose range the activations of T5 and PEGASUS overflow."""
    return "int8_float32" if any(kind in config.get("model_type", "") for kind in ("t5", "pegasus")) else "auto"


def _positions(config: dict[str, Any]) -> int:
    return config.get("max_encoder_position_embeddings") or config.get("max_position_embeddings") or 512


class TransformersSeq2Seq:
    """For the architectures that CTranslate2 lacks, such as LED and LongT5. Several times slower."""

    def __init__(self, name: str) -> None:
        from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

        self.config, self._tokenizer = configuration(name), AutoTokenizer.from_pretrained(checkpoint(name))
        model = AutoModelForSeq2SeqLM.from_pretrained(checkpoint(name), use_safetensors=True, dtype="float32")
        self._model = model.to(torch_device())

    def generate(self, texts: Sequence[str], decoding: Decoding) -> list[list[str]]:
        found = []
        for text in texts:
            inputs = self._tokenizer(text, truncation=True, max_length=_positions(self.config), return_tensors="pt")
            ids = self._model.generate(
                **inputs.to(torch_device()),
                num_beams=decoding.beams,
                num_return_sequences=decoding.candidates,
                min_length=decoding.min_tokens,
                max_length=decoding.max_tokens,
                length_penalty=decoding.length_penalty,
                no_repeat_ngram_size=decoding.no_repeat_run,
            )
            found.append([each.strip() for each in self._tokenizer.batch_decode(ids, skip_special_tokens=True)])
        return found


class Seq2Seq:
    """On CTranslate2, in int8."""

    def __init__(self, name: str) -> None:
        import ctranslate2

        folder, self.config = converted(name), configuration(name)
        self._tokenizer = tokenizer(folder, _positions(self.config))
        precision = _precision(self.config)
        self._model = ctranslate2.Translator(str(folder), device(), compute_type=precision, intra_threads=cores())
        # BART opens every output with <s>, which CTranslate2 does not add.
        first = self.config.get("forced_bos_token_id")
        if first is None and self.config.get("model_type") == "bart":
            first = self.config["bos_token_id"]
        self._prefix = [] if first is None else [self._tokenizer.id_to_token(first)]

    def generate(self, texts: Sequence[str], decoding: Decoding) -> list[list[str]]:
        results = self._model.translate_batch(
            [encoding.tokens for encoding in self._tokenizer.encode_batch(list(texts))],
            target_prefix=[self._prefix] * len(texts),
            beam_size=decoding.beams,
            num_hypotheses=decoding.candidates,
            min_decoding_length=decoding.min_tokens,
            max_decoding_length=decoding.max_tokens,
            length_penalty=decoding.length_penalty,
            no_repeat_ngram_size=decoding.no_repeat_run,
            max_input_length=0,
        )
        return [[self._decode(tokens) for tokens in result.hypotheses] for result in results]

    def _decode(self, tokens: list[str]) -> str:
        ids = [found for found in map(self._tokenizer.token_to_id, tokens) if found is not None]
        return " ".join(self._tokenizer.decode(ids).replace("<n>", " ").split())  # PEGASUS's line break
