"""P³SUM's decoding step, written down as the paper has it, on transformers' own forward pass. Nothing here is quick."""

import math

import torch

K = 5.0


def alpha_bar(time):
    return (math.cos((time + 1e-4) / 1.0001 * math.pi / 2) / math.cos(1e-4 / 1.0001 * math.pi / 2)) ** 2


def logits_of(tokens, vocabulary):
    return 2 * K * torch.nn.functional.one_hot(tokens, vocabulary) - K


def step(denoiser, classify, weight, source, tokens, last_estimate, time, stance, normal, uniform, top_p=0.95):
    """One summary's next tokens, and the estimate. `classify` takes distributions over the whole vocabulary."""
    model, length = denoiser.model, len(source)
    table = model.get_input_embeddings().weight
    with torch.no_grad():
        noisy = math.sqrt(alpha_bar(time)) * logits_of(tokens, len(table)) + math.sqrt(1 - alpha_bar(time)) * K * normal
        mixed = noisy if last_estimate is None else (noisy + last_estimate) / 2
        target = mixed.softmax(dim=-1) @ table + denoiser.time(table.new_tensor([time]))
        positions = torch.cat([torch.arange(length), denoiser.recipe.source_tokens + torch.arange(len(tokens))]) + 2
        inputs = torch.cat([table[source], target])[None]
        estimate = model(
            inputs_embeds=inputs,
            position_ids=positions[None].to(table.device),
            attention_mask=table.new_ones(inputs.shape[:2]),
        ).logits[0, length:]
    guided = estimate.clone().requires_grad_()
    (slope,) = torch.autograd.grad(classify(guided.softmax(dim=-1))[stance], guided)
    drawn = []
    for probabilities, share in zip((estimate + weight * slope).softmax(dim=-1), uniform, strict=True):
        ranked, order = probabilities.sort(descending=True)
        nucleus = ranked[: int((ranked.cumsum(0) < top_p).sum()) + 1]
        drawn.append(order[torch.searchsorted(nucleus.cumsum(0), share * nucleus.sum()).clamp(max=len(nucleus) - 1)])
    return torch.stack(drawn), estimate
