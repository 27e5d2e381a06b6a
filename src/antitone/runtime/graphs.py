"""An ONNX graph, as a function of arrays."""

import os

import numpy as np

from antitone.errors import needing


class Graph:
    """Its inputs are named by their places: "x0", "x1"... It need not use them all."""

    def __init__(self, content: bytes) -> None:
        with needing("onnx"):
            import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads()
        options.log_severity_level = 3
        options.enable_mem_pattern = False  # it would keep a plan for every shape of batch
        # A model has several graphs, and a tokenizer and perhaps a server that want the cores in between.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self.content = content
        self._session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
        self._places = {each.name: int(each.name[1:]) for each in self._session.get_inputs()}

    def __call__(self, *arrays: np.ndarray) -> list[np.ndarray]:
        return self._session.run(None, {name: arrays[place] for name, place in self._places.items()})

    def __reduce__(self) -> tuple[type["Graph"], tuple[bytes]]:
        return Graph, (self.content,)


def threads() -> int:
    """As many as torch would use, where the environment limits those; else 0, for ONNX Runtime to choose."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return int(limit) if limit.isdecimal() else 0
