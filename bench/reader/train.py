"""Fine-tunes a small BERT encoder to tell the kind of an excerpt, and writes its weights as 8-bit integers.

bench/reader runs this, with the examples that it cut. It needs torch, transformers and safetensors.
"""

import argparse
import json
import random
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file
from transformers import AutoModel, AutoTokenizer

BASE = "sentence-transformers/all-MiniLM-L6-v2"
# These agree with internal/vital.
KINDS, LASTING_KINDS, MAX_TOKENS = 11, 7, 64

BATCH, WARM_UP = 32, 0.05
# The first stage takes the first examples. The second takes the rest once, mixed with this share of the first.
FIRST_EPOCHS, FIRST_RATE, SECOND_RATE, REPEATED_SHARE = 3, 1.5e-4, 8e-5, 0.3
# Each layer learns at this share of the rate of the one above it.
LAYER_DECAY = 0.85
SMOOTHING = 0.03
# The transformer never reads what the word model dismisses, so each epoch takes only this share of those examples.
DISMISSED_SHARE = 0.25
# Some streams have no headlines, so this share of the examples lose theirs.
UNTITLED_SHARE = 0.06


@dataclass
class Example:
    tokens: list[int]
    # The same without the headline, or None if the opening lacks the name.
    untitled: list[int] | None
    kind: int
    dismissed: bool
    first: bool


def read_examples(path: Path, tokenizer: Any) -> list[Example]:
    def encode(headline: list[int], opening: list[int]) -> list[int]:
        tokens = [tokenizer.cls_token_id, *headline, tokenizer.sep_token_id, *opening]
        return [*tokens[: MAX_TOKENS - 1], tokenizer.sep_token_id]

    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").rstrip("\n").split("\n")]
    headlines = tokenizer([row["headline"] for row in rows], add_special_tokens=False)["input_ids"]
    openings = tokenizer([row["opening"] for row in rows], add_special_tokens=False)["input_ids"]
    examples = []
    for row, headline, opening in zip(rows, headlines, openings):
        tokens, untitled = encode(headline, opening), encode([], opening)
        if tokenizer.mask_token_id in tokens:
            named = untitled if tokenizer.mask_token_id in untitled else None
            examples.append(Example(tokens, named, row["kind"], row["dismissed"], row["first"]))
    return examples


def batches(examples: list[Example], source: random.Random) -> list[list[tuple[list[int], int]]]:
    """Returns one epoch. The examples of a batch have nearly one length, so that little is padding."""
    rows = [
        (e.untitled if e.untitled and source.random() < UNTITLED_SHARE else e.tokens, e.kind)
        for e in examples
        if not e.dismissed or source.random() < DISMISSED_SHARE
    ]
    source.shuffle(rows)
    rows.sort(key=lambda row: len(row[0]))
    epoch = [rows[i : i + BATCH] for i in range(0, len(rows), BATCH)]
    source.shuffle(epoch)
    return epoch


def logits(encoder: Any, head: Any, sequences: list[list[int]], mask_id: int) -> Any:
    """Applies the head to the mean of all states, joined to the state of the first name."""
    longest = max(map(len, sequences))
    tokens = torch.tensor([sequence + [0] * (longest - len(sequence)) for sequence in sequences])
    present = tokens != 0
    states = encoder(input_ids=tokens, attention_mask=present).last_hidden_state
    mean = (states * present.unsqueeze(-1)).sum(1) / present.sum(1, keepdim=True)
    name = states[torch.arange(len(sequences)), (tokens == mask_id).int().argmax(1)]
    return head(torch.cat([mean, name], 1))


def loss(outputs: Any, kinds: Any) -> Any:
    """Adds a loss on whether the story is vital to the loss on its kind."""
    odds = outputs[:, :LASTING_KINDS].logsumexp(1) - outputs[:, LASTING_KINDS:].logsumexp(1)
    vital = torch.nn.functional.binary_cross_entropy_with_logits(odds, (kinds < LASTING_KINDS).float())
    return torch.nn.functional.cross_entropy(outputs, kinds, label_smoothing=SMOOTHING) + vital


def train(encoder: Any, head: Any, examples: list[Example], mask_id: int, epochs: int, rate: float) -> None:
    encoder.embeddings.requires_grad_(False)
    layers = list(encoder.encoder.layer)
    groups = [{"params": layer.parameters(), "lr": rate * LAYER_DECAY**depth} for depth, layer in enumerate(reversed(layers))]
    optimiser = torch.optim.AdamW([*groups, {"params": head.parameters(), "lr": 10 * rate}], weight_decay=0.01, fused=True)
    source = random.Random(1)
    steps = [batch for _ in range(epochs) for batch in batches(examples, source)]
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (WARM_UP * len(steps)), (1 - step / len(steps)) / (1 - WARM_UP))
    )
    began, total, report_every = time.monotonic(), 0.0, 25
    for step, batch in enumerate(steps, 1):
        value = loss(logits(encoder, head, [tokens for tokens, _ in batch], mask_id), torch.tensor([kind for _, kind in batch]))
        value.backward()
        torch.nn.utils.clip_grad_norm_([p for group in optimiser.param_groups for p in group["params"]], 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        total += value.item()
        if step % report_every == 0:
            print(f"step {step} of {len(steps)}: loss {total / report_every:.3f} after {time.monotonic() - began:.0f} s", file=sys.stderr)
            total = 0.0


def write(encoder: Any, head: Any, tokenizer: Any, folder: Path) -> None:
    """Writes each large matrix as integers, with a scale for each of its rows."""
    tensors = {"head.weight": head.weight.detach(), "head.bias": head.bias.detach()}
    for name, tensor in encoder.state_dict().items():
        if "position_embeddings" in name:
            tensors[name] = tensor[:MAX_TOKENS].clone()
        elif tensor.dim() == 2 and "token_type" not in name:
            scale = tensor.abs().amax(1).clamp(min=1e-9) / 127
            tensors[name], tensors[name + ".scale"] = (tensor / scale.unsqueeze(1)).round().to(torch.int8), scale
        else:
            tensors[name] = tensor
    save_file(tensors, folder / "transformer.safetensors")
    vocabulary = tokenizer.get_vocab()
    (folder / "vocabulary.txt").write_text("".join(token + "\n" for token in sorted(vocabulary, key=vocabulary.get)), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", type=Path)
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    torch.manual_seed(1)
    tokenizer = AutoTokenizer.from_pretrained(BASE)
    # Dropout is off, because drawing its random numbers takes a large part of a processor's time.
    encoder = AutoModel.from_pretrained(BASE, add_pooling_layer=False, hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0)
    head = torch.nn.Linear(2 * encoder.config.hidden_size, KINDS)
    examples, source = read_examples(args.examples, tokenizer), random.Random(2)
    train(encoder, head, [e for e in examples if e.first], tokenizer.mask_token_id, FIRST_EPOCHS, FIRST_RATE)
    train(encoder, head, [e for e in examples if not e.first or source.random() < REPEATED_SHARE], tokenizer.mask_token_id, 1, SECOND_RATE)
    write(encoder, head, tokenizer, args.out)


if __name__ == "__main__":
    main()
