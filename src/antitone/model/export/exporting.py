"""Export a model's networks, and check the result against the model."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from antitone.errors import InputError, needing
from antitone.model.export.agreement import TOLERANCE, Agreement, agreement, made_up_texts
from antitone.model.model import Model
from antitone.model.structure import SUFFIX, describe, networks, with_graphs

with needing("onnx"):
    import onnx
    import onnxruntime

    from antitone.model.export.quantising import quantise
    from antitone.model.export.tracing import trace

_INT8_TOLERANCE = 0.1  # of the mean difference: past this, something other than rounding is wrong
_LARGEST = 2**31 - 2**24  # bytes of weights in one ONNX file


def export(model: Model, int8: bool = False) -> tuple[Model, Agreement]:
    """An export that strays from the model is refused."""
    files, model = {}, replace(model, precision="float32")
    for path, each in networks(model.predictor):
        network = each.module
        if sum(weight.nbytes for weight in network.state_dict().values()) > _LARGEST:
            raise InputError(
                "This model's weights are over 2 GB, the most that an ONNX file holds. Distil it first."
            )
        for name, sample in network.samples().items():
            try:
                graph = trace(network, name, sample)
            except (RuntimeError, IndexError) as error:
                raise InputError(f"This model's architecture cannot be exported: {error}") from error
            if int8 and name != "keep":  # a selector's policy is small, and rounding would change its choices
                quantise(graph)
            files[f"{path}{name}{SUFFIX}"] = _optimised(graph)
    predictor = with_graphs(describe(model.predictor), model.candidates, files)
    exported = replace(model, predictor=predictor, engine="onnx-int8" if int8 else "onnx")
    return exported, _checked(model, exported, int8)


def _optimised(graph: onnx.ModelProto) -> bytes:
    """With constants folded and operators fused, as far as holds on every processor."""
    with tempfile.TemporaryDirectory() as folder:
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        options.optimized_model_filepath, options.log_severity_level = str(Path(folder, "graph.onnx")), 3
        onnxruntime.InferenceSession(graph.SerializeToString(), options, ["CPUExecutionProvider"])
        return Path(options.optimized_model_filepath).read_bytes()


def _checked(model: Model, exported: Model, int8: bool) -> Agreement:
    """On made-up texts, together and alone, at lengths and batch sizes that the trace did not see."""
    texts = made_up_texts(model)
    places = [range(len(texts)), *([place] for place in range(6)), range(6, 8)]
    batches = [[texts[place] for place in batch] for batch in places]
    try:
        ours, theirs = (np.vstack(list(map(each.probabilities, batches))) for each in (exported, model))
    except Exception as error:  # ONNX Runtime's errors share no narrower class
        raise InputError(f"This model's architecture does not survive export: {error}") from error
    found, close = agreement(ours, theirs), np.abs(ours - theirs).max(1) <= TOLERANCE
    # A text on the edge of a discrete choice, such as which word to keep, may fall either way.
    strays = set(np.concatenate(places)[~close])
    if not (found.mean_difference <= _INT8_TOLERANCE if int8 else len(strays) <= 1):
        remedy = "Leave out --int8." if int8 else "This architecture cannot be exported."
        raise InputError(
            f"The export's probabilities differ by up to {found.largest_difference:.2g}. {remedy}"
        )
    return found
