"""What a saved model's folder holds, and how it opens. It has no pickle and no code."""

import json
import zlib
from pathlib import Path
from typing import Any

from antitone.config import MAIN_SETTINGS
from antitone.data.labels import LabelScale
from antitone.errors import InputError
from antitone.model.curves import draw_curves
from antitone.model.destination import staged
from antitone.model.grouping import GroupedPredictor
from antitone.model.model import Model, Neutralised
from antitone.model.sharing import without_folders
from antitone.model.structure import PREDICTORS, SUFFIX, describe, graph_files, networks, with_graphs
from antitone.networks.classifier import Classifier
from antitone.setting import MANIFEST
from antitone.text.candidates import FUNCTION_WORDS, Candidates
from antitone.text.language import is_foreign
from antitone.text.lexicon import Lexicon

FORMAT_VERSION = 2
_STRUCTURE, _WEIGHTS, _COUNTS, _LEXICON = (
    "predictor.json",
    "weights.safetensors",
    "words.json",
    "lexicon.tsv.gz",
)
_CURVES, _CHART = "curves.json", "curves.svg"
_NEEDED = (_STRUCTURE, _COUNTS, _LEXICON, _CURVES)


def save_model(model: Model, path: Path) -> None:
    with staged(path) as folder:
        _write_json(folder / _STRUCTURE, describe(model.predictor))
        _write_json(folder / _COUNTS, model.candidates.counts)
        _write_json(folder / _CURVES, model.curves, indent=1)
        (folder / _LEXICON).write_bytes(model.candidates.lexicon.packed)
        draw_curves(model.curves, folder / _CHART)
        if model.engine == "torch":
            from antitone.model.weights import save_weights

            save_weights(model.predictor, folder / _WEIGHTS)
            (folder / _WEIGHTS).chmod((folder / _CURVES).stat().st_mode)  # safetensors ignores the umask
        else:
            for name, content in graph_files(model.predictor).items():
                (folder / name).write_bytes(content)
        manifest = {
            "format_version": FORMAT_VERSION,
            "predictor": model.predictor.kind,
            "engine": model.engine,
            "labels": model.scale.names,
            "labels_by_order": model.scale.by_order,
            "label_values": model.label_values,
            "ratings": model.scale.ratings,
            "family": model.family,
            "english": model.english,
            "scripts": model.scripts,
            "class_sizes": model.class_sizes,
            "neutralised": list(map(vars, model.neutralised)),
            "topics": list(map(vars, model.topics)),
            "settings": without_folders(model.settings),
            "dev_scores": model.dev_scores,
            "against_start": model.against_start,
            "files": {file.name: _checksum(file) for file in sorted(folder.iterdir())},
        }
        _write_json(folder / MANIFEST, manifest, indent=1)


def load_model(path: Path, device: str = "auto", precision: str = "float32") -> Model:
    if not (path / MANIFEST).is_file():
        problem = f"has no {MANIFEST}" if path.exists() else "does not exist"
        raise InputError(
            f"{path} is not a model: it {problem}. Give a folder that `antitone train -o` wrote, "
            "base, base-multilingual, or a Hugging Face classifier as OWNER/NAME."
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
    if manifest["format_version"] > FORMAT_VERSION or manifest["predictor"] not in PREDICTORS:
        raise InputError(
            f"The model {path} has the format {manifest['format_version']} or a kind of predictor that this "
            f"antitone, which reads format {FORMAT_VERSION}, does not know. Upgrade antitone."
        )
    graphs = [Path(name).name for name in manifest["files"] if name.endswith(SUFFIX)]
    stored = [_WEIGHTS] if manifest["engine"] == "torch" else graphs
    if not stored:
        raise ValueError("it lists no graphs")
    for name in (*_NEEDED, *stored):
        if not (path / name).is_file():
            raise InputError(
                f"The model {path} is incomplete: {name} is missing. Copy the whole folder again."
            )
        if _checksum(path / name) != manifest["files"][name]:
            raise InputError(
                f"The model {path} is damaged: {name} is not as written. Copy or train it again."
            )
    candidates = Candidates(Lexicon((path / _LEXICON).read_bytes()), _read_json(path / _COUNTS))
    structure = _read_json(path / _STRUCTURE)
    if manifest["engine"] == "torch":
        from antitone.model.weights import with_weights  # an exported model never imports torch

        predictor = with_weights(structure, candidates, path / _WEIGHTS)
    else:
        predictor = with_graphs(structure, candidates, {name: (path / name).read_bytes() for name in stored})
    if manifest["format_version"] == 1:
        manifest |= _missing_from_format_1(manifest, candidates)
    classes = next(each.classes for _, each in networks(predictor) if isinstance(each, Classifier))
    classes = len(predictor.groups) if isinstance(predictor, GroupedPredictor) else classes
    labels = manifest["labels"]
    if not len(set(labels)) == len(manifest["label_values"] or labels) == classes:
        raise ValueError("it lists the wrong number of labels")
    if lacking := set(MAIN_SETTINGS) - manifest["settings"].keys():
        raise ValueError(f"it lacks the setting {min(lacking)}")
    low, high = map(float, (1, 5) if manifest.get("grouped_stars") else manifest.get("ratings") or (0, 0))
    return Model(
        predictor,
        LabelScale(tuple(labels), manifest["labels_by_order"], (low, high) if high else None),
        candidates,
        manifest["settings"],
        _read_json(path / _CURVES),
        manifest["dev_scores"],
        manifest["label_values"],
        [Neutralised(**each) for each in manifest["neutralised"]],
        engine=manifest["engine"],
        english=manifest["english"],
        class_sizes=manifest["class_sizes"],
        scripts=manifest["scripts"],
        against_start=manifest["against_start"],
        topics=[Neutralised(**each) for each in manifest.get("topics", ())],
    )


def _missing_from_format_1(manifest: dict[str, Any], candidates: Candidates) -> dict[str, Any]:
    """It lists its words commonest first, and its dev set has the classes in their training shares."""
    sizes = [each["support"] for each in manifest["dev_scores"].get("per_class", {}).values()]
    commonest = list(candidates.counts)[:40]
    # Few other languages share so many of English's words of grammar, and the detector is slow to load.
    english = len(FUNCTION_WORDS.intersection(commonest)) >= 8 or not is_foreign(" ".join(commonest))
    return {
        "english": english,
        "class_sizes": sizes or None,
        "scripts": None,
        "against_start": None,
    }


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
