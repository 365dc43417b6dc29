"""An instruction-following model: a local checkpoint on ONNX Runtime, or an OpenAI-compatible endpoint."""

import logging
import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from p3core.errors import ModelError, UnreachableError
from p3core.inference.reply import REASONING_TOKENS, Reply, without_reasoning

if TYPE_CHECKING:
    import requests

log = logging.getLogger(__name__)

API_KEY_VARIABLE = "P3_API_KEY"  # not a setting, since Prefect stores a flow's settings
_TIMEOUT_S, _RETRIES, _REQUESTS_AT_ONCE = 600, 3, 4
_TEMPERATURE = 0.7
_REFUSABLE = ("seed", "max_tokens", "temperature")  # by Gemini, and by OpenAI's reasoning models
_TOO_MANY = re.compile(r"too large|exceed|context (?:length|size|window)", re.IGNORECASE)


@dataclass(frozen=True)
class LanguageModelSettings:
    model: str = "HuggingFaceTB/SmolLM2-1.7B-Instruct"  # a checkpoint, or the endpoint's name for its model
    url: str | None = None  # such as http://localhost:8080/v1
    input_words: int = 700  # of an article
    int8: bool = True  # a local model then takes a quarter of the memory, and under half of the time

    def __post_init__(self) -> None:
        if self.url and not self.url.startswith(("http://", "https://")):
            raise ValueError("language_model.url must start with http:// or https://")
        if self.url and "@" in self.url.split("/")[2]:
            raise ValueError(f"language_model.url would store a password. Put the key in {API_KEY_VARIABLE}")
        if self.input_words < 1:
            raise ValueError("language_model.input_words must be 1 or more")


class LanguageModel(Protocol):
    def answer(self, prompts: Sequence[str], max_tokens: int, candidates: int = 1) -> list[list[str]]:
        """For each prompt, the greedy answer and then `candidates` - 1 sampled ones. One may be empty."""


def load_language_model(settings: LanguageModelSettings) -> LanguageModel:
    return Endpoint(settings.url, settings.model) if settings.url else LocalModel(settings.model, settings.int8)


class LocalModel:
    def __init__(self, name: str, int8: bool = True) -> None:
        from transformers import AutoTokenizer

        from p3core.inference.decoder.tree import open_decoder
        from p3core.inference.pretrained import checkpoint, configuration, download, end_tokens, quiet_transformers

        quiet_transformers()
        source = checkpoint(name)
        self._tokenizer = AutoTokenizer.from_pretrained(source)
        if not self._tokenizer.chat_template and not Path(name).is_dir():  # the cache may lack the template's own file
            self._tokenizer = AutoTokenizer.from_pretrained(download(name))
        if not self._tokenizer.chat_template:
            raise ModelError(f"model {name} has no chat template, so it is no instruct model")
        self._ends = {self._tokenizer.eos_token_id, *end_tokens(name)} - {None}
        self._positions = configuration(name).get("max_position_embeddings", 2048)
        self._decoder = open_decoder(name, is_int8=int8)

    def answer(self, prompts: Sequence[str], max_tokens: int, candidates: int = 1) -> list[list[str]]:
        from p3core.inference.decoder.draws import draws
        from p3core.inference.decoder.tree import ROOT, Tree

        opening = self._turn()[1]
        is_reasoning = "<think>" in str(self._tokenizer.chat_template) and "</think>" not in opening
        max_tokens += min(REASONING_TOKENS, self._positions // 2) if is_reasoning else 0
        found = []
        for prompt in prompts:
            tree, tokens = Tree(self._decoder), self._tokens(prompt, max_tokens)
            numbers: Any = self._tokenizer.convert_tokens_to_ids(tokens)
            (node,) = tree.add([(ROOT, numbers)])
            drawn = draws(tree, node, candidates, max_tokens, self._ends, _TEMPERATURE)
            found.append([self._text(each.tokens, opening.rstrip().endswith("<think>")) for each in drawn])
        return found

    def _text(self, ids: list[int], is_thinking: bool) -> str:
        """Special tokens are dropped last, because the tags round the reasoning may be among them."""
        text = without_reasoning("<think>" * is_thinking + str(self._tokenizer.decode(ids))).text
        for token in self._tokenizer.added_tokens_decoder.values():
            text = text.replace(token.content, "") if token.special else text
        return text.strip()

    def _turn(self) -> list[str]:
        """What comes before and after a user's prompt. A model that can skip its reasoning is told to."""
        messages = [{"role": "user", "content": (mark := "<the prompt>")}]
        options: dict[str, Any] = {"tokenize": False, "add_generation_prompt": True, "enable_thinking": False}
        return str(self._tokenizer.apply_chat_template(messages, **options)).split(mark)

    def _tokens(self, prompt: str, max_tokens: int) -> list[str]:
        """The prompt as a user's turn. A role's marker in it stays text."""
        words = self._tokenizer
        before, after = map(words.tokenize, self._turn())
        room = self._positions - max_tokens - len(before) - len(after)
        return [*before, *words.tokenize(prompt, split_special_tokens=True)[:room], *after]


class _RefusedError(ModelError):
    """The endpoint finds the request itself wrong."""


class Endpoint:
    def __init__(self, url: str, model: str) -> None:
        self._url, self._model = url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions", model
        self._refused: set[str] = set()  # parameters, which are not sent again
        self._is_reasoning: bool | None = None  # None until a reply has been cut off

    def answer(self, prompts: Sequence[str], max_tokens: int, candidates: int = 1) -> list[list[str]]:
        def ask(prompt: str) -> list[str]:
            return [self._answer(prompt, max_tokens, draw) for draw in range(candidates)]  # not every server takes `n`

        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            return list(pool.map(ask, prompts))

    def _answer(self, prompt: str, max_tokens: int, draw: int) -> str:
        """Reasoning counts against the limit of tokens, and may show as such only once it is allowed to end."""
        has_room = bool(self._is_reasoning)
        reply = self._ask(prompt, max_tokens + REASONING_TOKENS * has_room, draw)
        if reply.is_cut_off and not has_room and (self._is_reasoning is not False or not reply.answer):
            try:
                longer = self._ask(prompt, max_tokens + REASONING_TOKENS, draw)
            except _RefusedError:  # the server has no room for so many tokens
                longer = reply
            self._is_reasoning = bool(self._is_reasoning) or reply.has_reasoning or longer.has_reasoning
            reply = longer if self._is_reasoning or not reply.answer else reply
        if not reply.answer:
            why = "ran out of tokens" if reply.is_cut_off else "sent no text"
            log.warning("The language model at %s %s.", self._url, why)
        return reply.answer

    def _ask(self, prompt: str, max_tokens: int, draw: int) -> Reply:
        while True:
            options = {"max_tokens": max_tokens, "temperature": _TEMPERATURE if draw else 0, "seed": draw}
            options = {name: value for name, value in options.items() if name not in self._refused}
            options |= {} if "max_tokens" in options else {"max_completion_tokens": max_tokens}
            response = self._post({"model": self._model, "messages": [{"role": "user", "content": prompt}], **options})
            is_refused = response.status_code in (400, 422)
            named = [name for name in _REFUSABLE if is_refused and name in options and name in response.text]
            if not named or _TOO_MANY.search(response.text):
                break
            self._refused.add(named[0])
        try:
            return _reply(response.json())
        except (ValueError, LookupError, TypeError, AttributeError):
            key = os.environ.get(API_KEY_VARIABLE, "").strip()
            said = (response.text.replace(key, "...") if key else response.text)[:200]
            message = f"the language model at {self._url} answered {response.status_code}: {said}"
            raise (_RefusedError if is_refused else ModelError)(message) from None

    def _post(self, body: dict[str, Any]) -> "requests.Response":
        import requests
        from requests.adapters import HTTPAdapter, Retry

        headers = {"Authorization": f"Bearer {key.strip()}"} if (key := os.environ.get(API_KEY_VARIABLE)) else {}
        transient = (429, 500, 502, 503, 504)
        retry = Retry(_RETRIES, backoff_factor=1, status_forcelist=transient, allowed_methods=None, retry_after_max=60)
        with requests.Session() as session:
            session.mount(self._url, HTTPAdapter(max_retries=retry))
            try:
                return session.post(self._url, json=body, headers=headers, timeout=_TIMEOUT_S)
            except requests.RequestException as error:
                raise UnreachableError(
                    f"the language model at {self._url} gave no answer ({type(error).__name__})"
                ) from None


def _reply(completion: dict[str, Any]) -> Reply:
    choice = completion["choices"][0]
    message, ending = choice["message"], choice.get("finish_reason")
    content = message.get("content") or ""
    parts = content if isinstance(content, list) else [{"text": content}]
    reply = without_reasoning("".join(part["text"] for part in parts if part.get("type", "text") == "text"))
    counts = (completion.get("usage") or {}).get("completion_tokens_details") or {}
    signs = (
        reply.has_reasoning,
        message.get("reasoning_content"),
        message.get("reasoning"),
        counts.get("reasoning_tokens"),
    )
    has_reasoning = any(signs) or not reply.text or any(part.get("type") == "thinking" for part in parts)
    return Reply("" if ending == "content_filter" else reply.text, has_reasoning, is_cut_off=ending == "length")
