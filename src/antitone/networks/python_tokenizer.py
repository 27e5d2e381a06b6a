"""A tokenizer that Transformers has only in Python, such as BERTweet's, kept as its data files."""

import tempfile
from base64 import b64decode, b64encode
from pathlib import Path
from typing import Any, Self

from antitone.errors import InputError

_SHARED_FILES = ("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "tokenizer.json")


class PythonTokenizer:
    """`kind` names a class of Transformers itself, and `files` holds each file's content in Base64."""

    def __init__(self, kind: str, files: dict[str, str]) -> None:
        import transformers

        self.kind, self.files, loader = kind, files, getattr(transformers, kind)
        if not issubclass(loader, transformers.PythonBackend):
            raise ValueError(f"{kind} is not a tokenizer")
        with tempfile.TemporaryDirectory() as folder:
            for name, content in files.items():
                Path(folder, Path(name).name).write_bytes(b64decode(content))
            try:
                self._source = loader.from_pretrained(folder, local_files_only=True, trust_remote_code=False)
            except ImportError as error:
                raise InputError(f"The model's tokenizer needs another package: {error}") from error
        self._special = self._source.all_special_tokens

    def __reduce__(self) -> tuple[Any, ...]:
        return PythonTokenizer, (self.kind, self.files)

    @classmethod
    def copy(cls, source: Any, folder: Path) -> Self:
        """From the files that `source` was read from. Those that BERTweet's own class saves lose merges."""
        paths = (folder / name for name in (*source.vocab_files_names.values(), *_SHARED_FILES))
        files = {path.name: b64encode(path.read_bytes()).decode() for path in paths if path.is_file()}
        return cls(type(source).__name__, files)

    def encode(self, text: str) -> list[int]:
        # A review that says "</s>" means the letters. That option also splits other added tokens.
        literal = any(token in text for token in self._special)
        return self._source.convert_tokens_to_ids(self._source.tokenize(text, split_special_tokens=literal))

    def describe(self) -> dict[str, Any]:
        return {"kind": self.kind, "files": self.files}
