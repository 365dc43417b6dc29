"""`plain`: a sequence-to-sequence checkpoint as its authors set it up, on as much of the article as it can read."""

from p3core.corpus.furniture import own_sentences
from p3core.inference.seq2seq import Decoding
from p3core.summarize.method import Summarizer

TOKENS_A_WORD = 1.3
PRESERVE = "Keep the political stance of the article."


class Plain(Summarizer):
    kind = "plain"
    takes = "CHECKPOINT"
    batch_size = 4
    instruction = ""

    @property
    def model_id(self) -> str:
        return self.argument or self.tools.checkpoint

    @property
    def checkpoints(self) -> list[str]:
        return [self.model_id]

    def drafts(self, texts: list[str], count: int) -> list[list[str]]:
        model = self.tools.writer(self.model_id)
        own = model.config | (model.config.get("task_specific_params") or {}).get("summarization", {})
        tokens = TOKENS_A_WORD * (self.tools.words or 0)
        decoding = Decoding(
            beams=max(own.get("num_beams") or 4, count),
            candidates=count,
            min_tokens=round(0.8 * tokens) or own.get("min_length") or 1,
            max_tokens=round(1.5 * tokens) or own.get("max_length") or 142,
            length_penalty=own.get("length_penalty") or 1.0,
            no_repeat_run=own.get("no_repeat_ngram_size") or 0,
        )
        start = (own.get("prefix") or "") + self.instruction
        return model.generate([start + " ".join(own_sentences(text)) for text in texts], decoding)


class PlainPreserve(Plain):
    """P³SUM also gave its summarisers an instruction, although they were not trained to follow one."""

    kind = "plain-preserve"
    instruction = f"{PRESERVE} "
