"""The baselines, and their sizes."""

from typing import NamedTuple


class BaselineRecipe(NamedTuple):
    embedding: int
    style: int  # dimensions of the hidden state
    content: int
    filters: int  # of each width, in a discriminator
    min_uses: int  # of a word
    max_words: int  # in the vocabulary
    max_texts: int  # of each kind and side
    epochs: int
    batch_size: int  # texts of each side
    learning_rate: float
    dropout: float


# The paper gives few settings. These are those of Shen et al. (2017), whose model it replicates.
PAPER = BaselineRecipe(100, 200, 500, 128, 5, 50_000, 200_000, 20, 64, 5e-4, 0.5)
SMALL = BaselineRecipe(64, 32, 160, 16, 5, 3000, 8000, 6, 32, 3e-3, 0.1)
PRESETS = {"paper": PAPER, "small": SMALL}

# Each is a method and a role: its module and class, and whether it also learns from articles' sentences.
BASELINES = {
    "autoencoder": ("autoencoder", "CrossAligned", True),
    "autoencoder-headlines": ("autoencoder", "CrossAligned", False),
    "pointer-generator": ("pointer", "PointerGenerator", False),
    "delete-retrieve-generate": ("retrieval", "DeleteRetrieveGenerate", False),
}
