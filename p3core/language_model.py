"""An instruction-following model: a local checkpoint on CTranslate2, or an OpenAI-compatible endpoint."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Protocol

from p3core.errors import ModelError, UnreachableError

API_KEY_VARIABLE = "P3_API_KEY"  # not a setting, since Prefect stores a flow's settings
_TIMEOUT_S, _RETRIES, _REQUESTS_AT_ONCE = 600, 3, 4


@dataclass(frozen=True)
class LanguageModelSettings:
    model: str = "HuggingFaceTB/SmolLM2-1.7B-Instruct"  # a checkpoint, or the endpoint's name for its model
    url: str | None = None  # such as http://localhost:8080/v1
    input_words: int = 700  # of an article
    int8: bool = False  # quicker and smaller, but some models, SmolLM2-1.7B among them, then write nonsense

    def __post_init__(self) -> None:
        if self.url and not self.url.startswith(("http://", "https://")):
            raise ValueError("language_model.url must start with http:// or https://")
        if self.url and "@" in self.url.split("/")[2]:
            raise ValueError(f"language_model.url would store a password. Put the key in {API_KEY_VARIABLE}")
        if self.input_words < 1:
            raise ValueError("language_model.input_words must be 1 or more")


class LanguageModel(Protocol):
    def answer(self, prompts: Sequence[str], max_tokens: int, candidates: int = 1) -> list[list[str]]:
        """For each prompt, the greedy answer and then `candidates` - 1 sampled ones."""


def load_language_model(settings: LanguageModelSettings) -> LanguageModel:
    return Endpoint(settings.url, settings.model) if settings.url else LocalModel(settings.model, settings.int8)


class LocalModel:
    def __init__(self, name: str, int8: bool = False) -> None:
        import ctranslate2
        from transformers import AutoTokenizer

        from p3core.pretrained import checkpoint, converted, cores, device, quiet_transformers

        quiet_transformers()
        source = checkpoint(name)
        self._tokenizer = AutoTokenizer.from_pretrained(source)
        if not self._tokenizer.chat_template:
            raise ModelError(f"model {name} has no chat template, so it is no instruct model")
        config = json.loads((source / "config.json").read_bytes())
        self._positions = config.get("max_position_embeddings", 2048)
        folder = converted(name, precision="int8" if int8 else "float16")
        precision = "auto" if int8 else "float32"
        self._model = ctranslate2.Generator(str(folder), device(), compute_type=precision, intra_threads=cores())

    def answer(self, prompts: Sequence[str], max_tokens: int, candidates: int = 1) -> list[list[str]]:
        import ctranslate2

        found = []
        for prompt in prompts:  # in a batch, CTranslate2 reads all but the shortest prompt a token at a time
            tokens = [self._tokens(prompt, max_tokens)]
            options = {"max_length": max_tokens, "include_prompt_in_result": False}
            ids = self._model.generate_batch(tokens, **options)[0].sequences_ids
            if candidates > 1:
                ctranslate2.set_random_seed(0)
                sampled = {"num_hypotheses": candidates - 1, "sampling_topk": 20, "sampling_temperature": 0.7}
                ids = [*ids, *self._model.generate_batch(tokens, **options, **sampled)[0].sequences_ids]
            found.append([text.strip() for text in self._tokenizer.batch_decode(ids, skip_special_tokens=True)])
        return found

    def _tokens(self, prompt: str, max_tokens: int) -> list[str]:
        """The prompt as a user's turn. A role's marker in it stays text."""
        words, mark = self._tokenizer, "<the prompt>"
        turn = words.apply_chat_template(
            [{"role": "user", "content": mark}], tokenize=False, add_generation_prompt=True
        )
        before, after = map(words.tokenize, str(turn).split(mark))
        room = self._positions - max_tokens - len(before) - len(after)
        return [*before, *words.tokenize(prompt, split_special_tokens=True)[:room], *after]


class Endpoint:
    def __init__(self, url: str, model: str) -> None:
        self._url, self._model = url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions", model

    def answer(self, prompts: Sequence[str], max_tokens: int, candidates: int = 1) -> list[list[str]]:
        def ask(prompt: str) -> list[str]:
            return [self._ask(prompt, max_tokens, draw) for draw in range(candidates)]  # not every server takes `n`

        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            return list(pool.map(ask, prompts))

    def _ask(self, prompt: str, max_tokens: int, draw: int) -> str:
        import requests
        from requests.adapters import HTTPAdapter, Retry

        body = {"model": self._model, "messages": [{"role": "user", "content": prompt}], "max_tokens": max_tokens}
        body |= {"temperature": 0.7 if draw else 0, "seed": draw}
        headers = {"Authorization": f"Bearer {key.strip()}"} if (key := os.environ.get(API_KEY_VARIABLE)) else {}
        transient = (429, 500, 502, 503, 504)
        retry = Retry(_RETRIES, backoff_factor=1, status_forcelist=transient, allowed_methods=None, retry_after_max=60)
        with requests.Session() as session:
            session.mount(self._url, HTTPAdapter(max_retries=retry))
            try:
                response = session.post(self._url, json=body, headers=headers, timeout=_TIMEOUT_S)
            except requests.RequestException as error:
                raise UnreachableError(
                    f"the language model at {self._url} gave no answer ({type(error).__name__})"
                ) from None
        try:
            return (response.json()["choices"][0]["message"]["content"] or "").strip()
        except (ValueError, LookupError, TypeError):
            said = response.text[:200].replace(key.strip(), "...") if key else response.text[:200]
            raise ModelError(f"the language model at {self._url} answered {response.status_code}: {said}") from None
