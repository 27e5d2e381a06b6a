import numpy as np
import pytest
import torch

from antitone.networks.modules.t5 import T5
from antitone.rewriting.editor.beams import likeliest
from antitone.rewriting.editor.network import END, EditorNetwork

INPUTS = [np.array([7, 8, END]), np.array([9, 10, 11, 9, 10, 11, 9, 10, 11, END])]


@pytest.fixture
def network():
    torch.manual_seed(11)  # with most seeds, some outputs never end
    network = EditorNetwork(T5(12, 8, 2, 8, 1), torch.tensor([END, 2, 3])).requires_grad_(False)
    for weight in network.parameters():
        weight.normal_(std=0.4)
    network.marker.weight.zero_()
    network.t5.unembedding.mul_(3)
    return network


def test_outputs_have_the_networks_own_probabilities_whatever_the_batch(network):
    network.marker.bias.fill_(5)
    found = likeliest(network, network.read(INPUTS), 5, 20)
    for ids, outputs in zip(INPUTS, found, strict=True):
        expected = network.score(network.read([ids]), [[np.array(each.ids) for each in outputs]])
        assert len({tuple(each.ids) for each in outputs}) > 1
        assert outputs == sorted(outputs, reverse=True)
        assert [each.log_prob for each in outputs] == pytest.approx(expected.tolist(), abs=1e-4)
        assert {token for each in outputs for token in each.ids} <= {END, 2, 3, *ids}


def test_an_output_may_not_drop_what_is_unmarked(network):
    lengths = []
    for mark in (5, -5):
        network.marker.bias.fill_(mark)
        lengths.append(min(len(each.ids) for each in likeliest(network, network.read(INPUTS), 6, 50)[1]))
    assert lengths[0] < 6 <= lengths[1]
