"""What each word of a sentence means where it stands, by the lower layers of a pretrained encoder."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from p3core.inference.pretrained import cached_form, checkpoint, onnx_session, quiet_transformers, tokenizer
from p3core.summarize.lexicon import Floats

LAYERS = 4  # the layers above them have specialised in the checkpoint's own task
MAX_TOKENS = 128
_MIXING = 64


class WordEncoder:
    """The model is loaded on first use."""

    def __init__(self, name: str) -> None:
        self.name = name

    def read(self, sentence: str, starts: Sequence[int]) -> Floats:
        """The state of the word that starts at each of these characters: [words, dimensions]."""
        words, session = self._loaded
        encoding = words.encode(sentence)
        states: Floats = session.run(None, {"input_ids": [encoding.ids]})[0][0]
        return states[[encoding.char_to_token(start) or -1 for start in starts]]

    @cached_property
    def _loaded(self) -> tuple[Tokenizer, Any]:
        folder = cached_form(self.name, None, f"lower{LAYERS}", self._convert)
        return tokenizer(checkpoint(self.name), MAX_TOKENS), onnx_session(folder)

    def _convert(self, target: Path) -> None:
        import torch
        from transformers import AutoModel

        from p3core.inference.onnx import export

        class Lower(torch.nn.Module):
            def __init__(self, whole: Any) -> None:
                super().__init__()
                self.embeddings, self.encoder = whole.embeddings, whole.encoder

            def forward(self, input_ids: torch.Tensor) -> torch.Tensor:
                return self.encoder(self.embeddings(input_ids)).last_hidden_state

        quiet_transformers()
        whole = AutoModel.from_pretrained(checkpoint(self.name), num_hidden_layers=LAYERS, attn_implementation="eager")
        target.mkdir()
        export(Lower(whole), {"input_ids": (torch.tensor([[7, 8, 9]]), {1: "tokens"})}, target, _MIXING)
