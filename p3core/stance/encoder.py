"""The default stance model: a fine-tuned encoder, run in int8 by ONNX Runtime."""

from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from p3core.inference.pretrained import cached_form, onnx_session
from p3core.stance.reader import Reader, saved_settings
from p3core.stance.slant import N_OUTPUTS, SlantModel

_FORM = "onnx1"  # the version of the cached conversion. Increase it when `Network` or the export changes
_TOKENS_AT_ONCE = 384  # more would only spill out of the processor's cache


class EncoderStance(SlantModel):
    """The first use on a machine converts the checkpoint, which needs torch. Later uses do not import torch."""

    def __init__(self, base: str, adapter: Path) -> None:
        self.base, self.adapter = base, adapter
        self._converted = cached_form(base, adapter, _FORM, partial(_convert, base, adapter))
        tokenizer = Tokenizer.from_file(str(self._converted / "tokenizer.json"))
        self.reader = Reader(tokenizer, (tokenizer.padding or {})["pad_id"], **saved_settings(adapter))

    @cached_property
    def _session(self) -> Any:
        return onnx_session(self._converted)

    def outputs(self, texts: Sequence[str]) -> NDArray[np.float64]:
        prose = [self.reader.prose(text) for text in texts]
        return self.reader.read(prose, lambda inputs: self._session.run(None, inputs)[0], N_OUTPUTS, _TOKENS_AT_ONCE)


def _convert(base: str, adapter: Path, target: Path) -> None:
    import torch

    from p3core.inference.onnx import export
    from p3core.stance.network import Network, open_encoder

    adapted, tokenizer = open_encoder(base, adapter)
    target.mkdir()
    tokenizer.backend_tokenizer.enable_padding(pad_id=adapted.config.pad_token_id)
    tokenizer.backend_tokenizer.save(str(target / "tokenizer.json"))
    example = Reader.of(adapted.config, tokenizer, []).inputs([[7, 8, 9], [7]])
    inputs = {name: (torch.from_numpy(values), {0: "texts", 1: "tokens"}) for name, values in example.items()}
    export(Network(adapted.merge_and_unload()), inputs, target)
