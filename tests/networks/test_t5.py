import numpy as np
import torch
import transformers

from antitone.networks.modules.engine import pad
from antitone.networks.modules.t5 import from_transformers


@torch.no_grad()
def test_it_computes_what_transformers_does_whole_or_step_by_step():
    torch.manual_seed(0)
    shape = {"vocab_size": 50, "d_model": 16, "num_heads": 2, "d_kv": 8, "d_ff": 24, "num_layers": 2}
    config = transformers.T5Config(feed_forward_proj="gated-gelu", tie_word_embeddings=False, **shape)
    theirs = transformers.T5ForConditionalGeneration(config).eval()
    ours = from_transformers(shape, theirs.state_dict())
    ids, mask = pad([np.arange(2, 42), np.arange(5, 9)], torch.device("cpu"))
    outputs, seats = torch.randint(50, (3, 24)), torch.tensor([0, 1, 3])
    expected = theirs(ids[seats // 2], mask[seats // 2], decoder_input_ids=outputs, output_hidden_states=True)

    memory = ours.remember(ours.encode(ids, mask), mask)
    first, past = ours.decode(outputs[:, :-1], memory, seats, 2)
    last, _ = ours.decode(outputs[:, -1:], memory, seats, 2, past)
    torch.testing.assert_close(
        torch.cat([first, last], 1), expected.decoder_hidden_states[-1], atol=1e-4, rtol=0
    )
