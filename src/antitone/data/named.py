"""Data sets that come with their own splits: the papers', by name, and any folder laid out like them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from antitone.data.output import drafting, write_errors
from antitone.errors import InputError

_TOMATOES = "cornell-movie-review-data/rotten_tomatoes"
_YELP = "yelp_review_full/{}-00000-of-00001.parquet"
# The Hub's repository, and its train, dev and test files. SetFit's SST is of sentences; GLUE's is of phrases.
HUB = {
    "sst2": ("SetFit/sst2", "train.jsonl", "dev.jsonl", "test.jsonl"),
    "sst5": ("SetFit/sst5", "train.jsonl", "dev.jsonl", "test.jsonl"),
    "rt": (_TOMATOES, "train.parquet", "validation.parquet", "test.parquet"),
    "yelp5": ("Yelp/yelp_review_full", _YELP.format("train"), _YELP.format("train"), _YELP.format("test")),
}
_PARTS = {"train": ("train",), "dev": ("dev", "validation", "valid", "val"), "test": ("test",)}
_YELP_SAMPLE = {"train": slice(10_000, 110_000), "dev": slice(10_000), "test": slice(10_000)}  # as in RCDA


class Splits(NamedTuple):
    train: Sequence[Path]
    dev: Path | None
    test: Sequence[Path]


def resolve_splits(
    data: Sequence[Path], data_dir: Path | None, dev: Path | None = None, test: Sequence[Path] = ()
) -> Splits:
    """The files that a command reads. A `dev` or `test` that the user named beats a data set's own."""
    if found := find_splits(data, data_dir):
        return Splits([found["train"]], dev or found.get("dev"), test or [found["test"]])
    return Splits(data, dev, test)


def find_splits(paths: Sequence[Path], data_dir: Path | None = None) -> dict[str, Path]:
    """The train, dev and test files that a lone name or folder stands for; nothing for ordinary files."""
    if len(paths) != 1:
        return {}
    name = str(paths[0]).lower()
    if paths[0].exists() or name not in HUB:
        return _in_folder(paths[0])
    if data_dir is None:
        return _fetched(name)
    if found := _in_folder(data_dir / name):
        return found
    raise InputError(f"{data_dir / name} has no train and test files, such as train.csv and test.csv.")


def _in_folder(folder: Path) -> dict[str, Path]:
    files = [path for path in sorted(folder.glob("*")) if path.is_file()]
    found = {
        part: [path for path in files if path.name.lower().partition(".")[0] in stems]
        for part, stems in _PARTS.items()
    }
    if not (found["train"] and found["test"]):
        return {}
    for part, paths in found.items():
        if len(paths) > 1:
            raise InputError(f"{folder} has two {part} files, {paths[0].name} and {paths[1].name}. Name one.")
    return {part: paths[0] for part, paths in found.items() if paths}


def _fetched(name: str) -> dict[str, Path]:
    """Each split is kept in the user's cache, as a text and a label."""
    import numpy as np
    from huggingface_hub import hf_hub_download
    from platformdirs import user_cache_path
    from pyarrow import compute, json, parquet

    (repository, *files), folder = HUB[name], user_cache_path("antitone", appauthor=False) / "data" / name
    paths = {part: folder / f"{part}.v2.parquet" for part in _PARTS}  # a new number outdates old copies
    for (part, path), file in zip(paths.items(), files, strict=True):
        if path.exists():
            continue
        try:
            source = hf_hub_download(repository, file, repo_type="dataset")
        except Exception as error:  # the Hub's client raises its HTTP library's errors too
            raise InputError(
                f"Cannot fetch {name} from the Hugging Face Hub ({repository}). To use your own copy, put "
                f"it in DIR/{name} and give --data-dir DIR. The cause: {str(error).strip().splitlines()[0]}"
            ) from error
        table = (json.read_json if file.endswith(".jsonl") else parquet.read_table)(source)
        table = table.select(["text", "label"])
        if name == "yelp5":
            table = table.take(np.random.default_rng(0).permutation(len(table))[_YELP_SAMPLE[part]])
            texts = compute.replace_substring(table["text"], "\\n", "\n")  # the files keep these escaped
            texts = compute.replace_substring(texts, '\\"', '"')
            table = table.from_pydict({"text": texts, "label": compute.add(table["label"], 1)})  # stars
        with write_errors(folder):
            folder.mkdir(parents=True, exist_ok=True)
        with drafting(path, []) as draft, write_errors(path):
            parquet.write_table(table, draft)
    return paths
