import numpy as np
import pytest
import torch
import transformers

from p3core.errors import ModelError
from p3core.inference.decoder.draws import draws
from p3core.inference.decoder.tree import ROOT, Paths, Tree, open_decoder
from tests.models import tiny_llama, tiny_roberta, word_tokenizer

pytestmark = pytest.mark.usefixtures("own_cache")
WORDS = list("abcdefgh")


@pytest.mark.parametrize(
    ("kind", "sizes", "tolerance"),
    [
        (transformers.LlamaForCausalLM, {"hidden_size": 256, "intermediate_size": 256}, 0.05),  # large enough for int8
        (transformers.MistralForCausalLM, {"sliding_window": 3, "initializer_range": 0.3}, 1e-3),
    ],
)
def test_each_branch_of_a_tree_reads_as_it_does_alone_in_transformers(tmp_path, kind, sizes, tolerance):
    network = tiny_llama(tmp_path, word_tokenizer(WORDS), kind, **sizes).eval()
    tree, prompt, branches = Tree(open_decoder(str(tmp_path))), [4, 5, 6, 7] * 10, [[8, 9, 4], [8, 5], [11]]
    (node,) = tree.add([(ROOT, prompt)])
    for branch, last in zip(branches, tree.add([(node, each) for each in branches]), strict=True):
        expected = network(torch.tensor([prompt + branch])).logits[0, -1].log_softmax(dim=0).detach()
        assert np.allclose(tree.following(last), expected, atol=tolerance)


def test_what_two_branches_share_is_one_path():
    tree = Paths()
    first, second = tree.add(ROOT, [8, 9, 4]), tree.add(ROOT, [8, 5])
    assert (tree.tokens, tree.paths[first], tree.paths[second]) == ([8, 9, 4, 5], [0, 1, 2], [0, 3])


def test_draws_differ_repeat_themselves_and_start_with_the_likeliest(tmp_path):
    tiny_llama(tmp_path, word_tokenizer(WORDS), initializer_range=0.3)
    decoder = open_decoder(str(tmp_path))

    def prompted():
        tree = Tree(decoder)
        return tree, *tree.add([(ROOT, [4, 5])])

    found = draws(*prompted(), 5, 4, [2], 1)
    assert len({tuple(each.tokens) for each in found}) == 5
    assert not any(2 in each.tokens or len(each.tokens) > 4 for each in found)
    assert draws(*prompted(), 5, 4, [2], 1) == found

    greedy, likelihood, (tree, last) = [], 0, prompted()
    for _ in range(4):
        greedy.append(int(tree.following(last).argmax()))
        likelihood += tree.following(last).max()
        (last,) = tree.add([(last, greedy[-1:])])
    assert draws(*prompted(), 3, 4, [], 1)[0].tokens == greedy
    assert draws(*prompted(), 1, 4, [], 0)[0].likelihood == pytest.approx(likelihood, abs=1e-4)
    beam = [each.likelihood for each in draws(*prompted(), 30, 4, [], 0)]
    assert beam == sorted(beam, reverse=True) and beam[0] > likelihood - 1e-4


def test_a_model_of_another_kind_is_refused_by_name(tmp_path):
    tiny_roberta(transformers.RobertaModel, tmp_path, word_tokenizer(WORDS))
    with pytest.raises(ModelError, match="left-to-right"):
        open_decoder(str(tmp_path))
