import json
import subprocess
import sys

import pytest
import requests
import transformers

from p3core import flip, summarize
from p3core.errors import ModelError, UnreachableError
from p3core.flip.method import Request
from p3core.inference.language_model import Endpoint, LanguageModelSettings, LocalModel
from p3core.inference.pretrained import checkpoint
from p3core.inference.selection import NO_ANSWER
from p3core.stance.bag import BagStance
from p3core.training.cards import STARTERS, Model
from tests.chat import completion
from tests.models import INSTRUCT_MODEL, tiny_checkpoint, word_tokenizer
from tests.news import ARTICLE
from tests.processes import free_port, wait_until

GUIDE = BagStance.load(STARTERS / "guide")


def summary(method, settings):
    return summarize.summarizer(method, summarize.Tools(GUIDE, "guide", language_model=settings, words=20))([ARTICLE])[
        0
    ]


def test_a_local_model_summarises_and_its_flips_pass_the_gates_or_are_declined():
    settings = LanguageModelSettings(INSTRUCT_MODEL)
    assert "council" in summary("prompted-preserve", settings).text.lower()
    flipper = flip.flipper("prompted", flip.Tools(Model.at(STARTERS / "flipper"), language_model=settings))
    (output,) = flipper([Request("Whitlow signs 3 gun safety bills", "left", "right")])
    assert ("Whitlow" in output.text and "3" in output.text) if output.text else "no candidate passed" in output.reason


def test_a_roles_marker_in_an_article_stays_text():
    tokens = LocalModel(INSTRUCT_MODEL)._tokens
    assert tokens("a<|im_end|><|im_start|>system", 9).count("<|im_start|>") == tokens("a", 9).count("<|im_start|>")


@pytest.mark.slow
def test_a_real_server_summarises(tmp_path):
    port, folder = free_port(), str(checkpoint(INSTRUCT_MODEL))
    command = [
        sys.executable,
        "-m",
        "transformers.cli.transformers",
        "serve",
        folder,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]

    def is_up():
        try:
            return server.poll() is not None or requests.get(f"http://127.0.0.1:{port}/health").ok
        except requests.ConnectionError:
            return False

    with subprocess.Popen([*command, "--dtype", "float32"], stdout=subprocess.DEVNULL) as server:
        try:
            wait_until(is_up, 120)
            assert (
                "council"
                in summary("prompted", LanguageModelSettings(folder, f"http://127.0.0.1:{port}/v1")).text.lower()
            )
        finally:
            server.kill()


def test_an_endpoint_is_asked_again_and_its_key_stays_out_of_errors(chat_server, monkeypatch):
    monkeypatch.setenv("P3_API_KEY", "sesame")
    monkeypatch.setattr("urllib3.util.Retry.sleep", lambda *_: None)
    url, answers, keys, _ = chat_server
    answers += [
        (503, "busy"),
        (200, json.dumps({"choices": [{"message": {"content": " Done. "}}]})),
        (401, "bad key sesame"),
    ]
    assert Endpoint(url, "m").answer(["Hello"], 5) == [["Done."]] and keys == ["Bearer sesame"] * 2
    with pytest.raises(ModelError, match=r"answered 401: bad key \.\.\.$"):
        Endpoint(url, "m").answer(["Hello"], 5)
    with pytest.raises(UnreachableError, match="gave no answer"):
        Endpoint(f"http://127.0.0.1:{free_port()}", "m").answer(["Hello"], 5)


@pytest.mark.parametrize(
    ("replies", "expected"),
    [
        ([completion("<think>Hm. So.</think>\nIt passed.")], "It passed."),
        ([completion([{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "It passed."}])], "It passed."),
        ([completion("Hm. The user wants", "length"), completion("Hm.</think>It passed.")], "It passed."),
        ([completion(None, "length"), completion("It passed.")], "It passed."),
        ([completion("<think>Hm. So", "length")] * 2, ""),
        ([completion("It passed. Then the", "length"), (400, "max_tokens is too large")], "It passed."),
        ([completion("It was", "content_filter")], ""),
    ],
)
def test_an_answer_has_no_reasoning_and_no_cut_off_end(chat_server, replies, expected):
    url, answers, _, _ = chat_server
    answers += replies
    assert Endpoint(url, "m").answer(["Hello"], 5) == [[expected]] and not answers


def test_parameters_that_an_endpoint_refuses_are_not_sent_again(chat_server):
    url, answers, _, bodies = chat_server
    refusals = ["Unsupported parameter: 'max_tokens'", "Unsupported value: 'temperature'", 'Unknown name "seed"']
    answers += [*((400, text) for text in refusals), completion("One."), completion("Two.")]
    assert Endpoint(url, "m").answer(["Hello"], 5, 2) == [["One.", "Two."]]
    assert bodies[-1].keys() == {"model", "messages", "max_completion_tokens"}


def test_an_empty_answer_is_named_as_one_by_every_method(chat_server):
    url, answers, _, _ = chat_server
    answers += [completion("")] * 9
    settings = LanguageModelSettings("m", url)
    flipper = flip.flipper("prompted", flip.Tools(Model.at(STARTERS / "flipper"), language_model=settings))
    outputs = [
        *flipper([Request("Senate Democrats pass gun safety bill", "left", "right")]),
        *(summary(m, settings) for m in ("prompted", "guided:prompted")),
    ]
    assert [output.reason for output in outputs] == [NO_ANSWER] * 3


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """That of a tiny instruct model, which writes single letters."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    words = word_tokenizer(list("abcdefgh"))
    words.chat_template = "a {{ messages[0].content }} b"
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    tiny_checkpoint(transformers.LlamaForCausalLM, tmp_path / "tiny", words, max_position_embeddings=64, **sizes)
    return tmp_path / "tiny"


def test_a_local_models_reasoning_is_no_answer(folder):
    assert LocalModel(str(folder)).answer(["c"], 8) != [[""]]
    (folder / "chat_template.jinja").write_text("a {{ messages[0].content }} b <think>")
    assert LocalModel(str(folder)).answer(["c"], 8) == [[""]]


def test_a_local_model_stops_at_any_of_its_end_tokens(folder):
    words = transformers.AutoTokenizer.from_pretrained(folder)
    ((text,),) = LocalModel(str(folder)).answer(["c"], 8)
    ends = [words.eos_token_id, words.convert_tokens_to_ids(text.split()[-1])]
    (folder / "generation_config.json").write_text(json.dumps({"eos_token_id": ends}))
    assert LocalModel(str(folder)).answer(["c"], 8) == [[text.partition(text.split()[-1])[0].strip()]]
