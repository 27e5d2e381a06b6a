import pytest
import torch
import transformers

from antitone.methods.baselines.translator import _greedy

END, LONGEST = 1, 9
TOKENS = {"vocab_size": 12, "pad_token_id": 0, "eos_token_id": END, "decoder_start_token_id": 0}


def t5():
    shape = {"d_model": 32, "d_kv": 8, "d_ff": 32, "num_layers": 1, "num_heads": 4, "dropout_rate": 0.0}
    return transformers.T5ForConditionalGeneration(transformers.T5Config(**shape, **TOKENS))


def marian():
    halves = {"layers": 1, "attention_heads": 4, "ffn_dim": 32}
    shape = {f"{half}_{name}": size for half in ("encoder", "decoder") for name, size in halves.items()}
    return transformers.MarianMTModel(transformers.MarianConfig(d_model=32, dropout=0.0, **shape, **TOKENS))


def sentences(count):
    """Of 1 to 11 tokens and an end."""
    lengths = torch.randint(1, 12, (count, 1))
    ids = torch.randint(2, 12, (count, 12)) * (torch.arange(12) < lengths)
    return ids.scatter(1, lengths, END)


@pytest.mark.parametrize("build", [t5, marian])
def test_leaving_out_finished_sentences_changes_no_translation(build):
    torch.manual_seed(0)
    model = build()
    optimiser = torch.optim.Adam(model.parameters(), 0.01)
    for _ in range(80):  # it learns to copy, roughly, so that its answers end at different steps
        ids = sentences(32)
        optimiser.zero_grad()
        model(ids, attention_mask=ids > 0, labels=ids.masked_fill(ids == 0, -100)).loss.backward()
        optimiser.step()
    ids = sentences(60)
    asked = {"attention_mask": (ids > 0).long(), "max_length": LONGEST, "forced_eos_token_id": None}
    theirs = model.eval().generate(ids, **asked).tolist()
    expected = [row[: row.index(END) + 1] if END in row else [] for row in theirs]
    assert [] in expected and len(set(map(len, expected))) > 3
    assert model.generate(ids, custom_generate=_greedy, **asked) == expected
