"""What a saved model's folder holds, and how it opens. It has no pickle and no code."""

import json
import zlib
from pathlib import Path
from typing import Any, get_args

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from antitone.config import MAIN_SETTINGS
from antitone.data.labels import LabelScale
from antitone.errors import InputError
from antitone.inference.curves import draw_curves
from antitone.inference.destination import MANIFEST, staged
from antitone.inference.model import Model, Neutralised
from antitone.inference.predictors import Predictor
from antitone.text.candidates import Candidates
from antitone.text.lexicon import Lexicon

FORMAT_VERSION = 1
_PREDICTORS = {predictor.kind: predictor for predictor in get_args(Predictor)}
_STRUCTURE, _WEIGHTS, _COUNTS, _LEXICON = (
    "predictor.json",
    "weights.safetensors",
    "words.json",
    "lexicon.tsv.gz",
)
_CURVES, _CHART = "curves.json", "curves.svg"
_NEEDED = (_STRUCTURE, _WEIGHTS, _COUNTS, _LEXICON, _CURVES)


def save_model(model: Model, path: Path) -> None:
    with staged(path) as folder:
        _write_json(folder / _STRUCTURE, model.predictor.describe())
        _write_json(folder / _COUNTS, model.candidates.counts)
        _write_json(folder / _CURVES, model.curves, indent=1)
        (folder / _LEXICON).write_bytes(model.candidates.lexicon.packed)
        draw_curves(model.curves, folder / _CHART)
        # Copies, since safetensors refuses tensors that share memory, as an LSTM's do on a GPU.
        weights = {
            name: tensor.to("cpu", copy=True).contiguous()
            for name, tensor in model.predictor.state_dict().items()
        }
        try:
            save_file(weights, folder / _WEIGHTS)
        except SafetensorError as error:
            raise OSError(str(error)) from error
        (folder / _WEIGHTS).chmod((folder / _CURVES).stat().st_mode)  # safetensors ignores the umask
        manifest = {
            "format_version": FORMAT_VERSION,
            "predictor": model.predictor.kind,
            "labels": model.scale.names,
            "labels_by_order": model.scale.by_order,
            "label_values": model.label_values,
            "grouped_stars": model.grouped_stars,
            "neutralised": list(map(vars, model.neutralised)),
            "settings": model.settings,
            "dev_scores": model.dev_scores,
            "files": {name: _checksum(folder / name) for name in (*_NEEDED, _CHART)},
        }
        _write_json(folder / MANIFEST, manifest, indent=1)


def load_model(path: Path, device: str = "auto", precision: str = "float32") -> Model:
    if not (path / MANIFEST).is_file():
        problem = f"has no {MANIFEST}" if path.exists() else "does not exist"
        raise InputError(
            f"{path} is not a model: it {problem}. Give a folder that `antitone train -o` wrote, "
            "or a Hugging Face classifier as OWNER/NAME."
        )
    try:
        model = _open(path, _read_json(path / MANIFEST))
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read the model {path}: {error}.") from error
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            f"The model {path} has a damaged {MANIFEST} ({error!r}). Copy or train it again."
        ) from error
    return model.placed(device, precision)


def _open(path: Path, manifest: dict[str, Any]) -> Model:
    if manifest["format_version"] > FORMAT_VERSION or manifest["predictor"] not in _PREDICTORS:
        raise InputError(
            f"The model {path} has the format {manifest['format_version']} or a kind of predictor that this "
            f"antitone, which reads format {FORMAT_VERSION}, does not know. Upgrade antitone."
        )
    for name in _NEEDED:
        if not (path / name).is_file():
            raise InputError(
                f"The model {path} is incomplete: {name} is missing. Copy the whole folder again."
            )
        if _checksum(path / name) != manifest["files"][name]:
            raise InputError(
                f"The model {path} is damaged: {name} is not as written. Copy or train it again."
            )
    candidates = Candidates(Lexicon((path / _LEXICON).read_bytes()), _read_json(path / _COUNTS))
    with torch.random.fork_rng(devices=[]):  # building a module draws its first weights
        predictor = _PREDICTORS[manifest["predictor"]].restore(_read_json(path / _STRUCTURE), candidates)
    predictor.load_state_dict(load_file(path / _WEIGHTS))
    labels = manifest["labels"]
    if not len(set(labels)) == len(manifest["label_values"] or labels) == predictor.classes:
        raise ValueError("it lists the wrong number of labels")
    if lacking := set(MAIN_SETTINGS) - manifest["settings"].keys():
        raise ValueError(f"it lacks the setting {min(lacking)}")
    return Model(
        predictor,
        LabelScale(tuple(labels), manifest["labels_by_order"]),
        candidates,
        manifest["settings"],
        _read_json(path / _CURVES),
        manifest["dev_scores"],
        manifest["label_values"],
        manifest["grouped_stars"],
        [Neutralised(**each) for each in manifest["neutralised"]],
    )


def _checksum(path: Path) -> int:
    """CRC-32, which finds a cut or corrupted copy at the speed of reading it."""
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _write_json(path: Path, value: Any, indent: int | None = None) -> None:
    path.write_text(json.dumps(value, indent=indent))


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())
