import pytest
import torch
from torch.optim.optimizer import register_optimizer_step_pre_hook

from p3core.inference.pretrained import on_device
from p3core.training.loop import Schedule, batches, fit

SCHEDULE = Schedule(epochs=30, batch_size=8, learning_rate=0.05, has_dropout=True)
INPUTS = torch.randn(32, 4, generator=torch.Generator().manual_seed(0))
STEPS = batches(range(32), lambda index: index, SCHEDULE)


def train(checkpoint, minutes=None):
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(4, 1), torch.nn.Dropout(0.01))

    def loss(step):
        inputs = INPUTS[step].to(model[0].weight.device)
        return (model(inputs)[:, 0] - 2 * inputs[:, 0]).square().mean()

    return fit("test", model, STEPS, loss, SCHEDULE, checkpoint, minutes), model[0].weight.detach().cpu()


def test_each_epoch_has_each_example_once():
    assert sorted(index for step in STEPS[:4] for index in step) == list(range(32))


def test_it_learns_and_a_resumed_run_equals_an_unbroken_one(tmp_path):
    done, unbroken = train(tmp_path / "a")
    assert done == 120 and torch.allclose(unbroken, torch.tensor([[2.0, 0, 0, 0]]), atol=0.1)
    assert [train(tmp_path / "b", minutes=0)[0] for _ in range(3)] == [1, 2, 3]
    assert torch.equal(train(tmp_path / "b")[1], unbroken)


def test_mixed_precision_leaves_frozen_embeddings_whole_where_the_output_is_tied_to_them(tmp_path, monkeypatch):
    monkeypatch.setattr("p3core.training.loop.has_bfloat16", lambda: True)
    model = torch.nn.Sequential(torch.nn.Embedding(5, 4), torch.nn.Linear(4, 4), torch.nn.Linear(4, 5))
    model[2].weight = model[0].weight.requires_grad_(False)
    before = model[0].weight.clone()
    fit("test", model, [[1, 2]], lambda step: model(on_device(step)).sum(), SCHEDULE, tmp_path / "state")
    assert torch.equal(model[0].weight.float().cpu(), before)


def test_accumulated_steps_make_the_update_of_their_mean_also_when_the_last_has_fewer(tmp_path):
    def trained(steps, accumulation):
        torch.manual_seed(0)
        model, gradients = torch.nn.Linear(4, 1), []
        schedule = Schedule(1, 1, 0.1, accumulation=accumulation, max_norm=1e9, is_mixed=False)

        def note_gradient(optimizer, *_):
            gradients.append(model.weight.grad.clone())

        def loss(step):
            return model(on_device(INPUTS[step])).square().mean()

        with register_optimizer_step_pre_hook(note_gradient):
            fit("test", model, steps, loss, schedule, tmp_path / str(accumulation))
        return torch.stack(gradients)

    assert torch.allclose(trained([[0], [1], [2], [3], [4]], 3), trained([[0, 1, 2], [3, 4]], 1), atol=1e-5)


@pytest.mark.parametrize("is_mixed", [True, False])
def test_each_training_has_its_own_precision_and_frozen_bfloat16_weights_stay(tmp_path, monkeypatch, is_mixed):
    monkeypatch.setattr("p3core.training.loop.has_bfloat16", lambda: True)
    model, seen = torch.nn.Sequential(torch.nn.Linear(4, 4).bfloat16().requires_grad_(False), torch.nn.Linear(4, 1)), []

    def loss(step):
        seen.append((output := model[1](model[0](on_device(INPUTS[step]).bfloat16()).float())).dtype)
        return output.sum()

    fit("test", model, [[0]], loss, SCHEDULE._replace(is_mixed=is_mixed), tmp_path / "state")
    assert seen == [torch.bfloat16 if is_mixed else torch.float32] and model[0].weight.dtype == torch.bfloat16
