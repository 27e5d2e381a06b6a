"""Find a Hugging Face model on this machine, and keep a mistyped folder's path from going to the Hub."""

import hashlib
import re
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from antitone.errors import InputError

_USUAL_FOLDERS = (
    "artifact build checkpoint data experiment export model out output result run saved_model tmp"
)


@dataclass(frozen=True)
class Pinned:
    """One version of a model on the Hub, such as the one that an adapter was trained over."""

    name: str
    revision: str
    checksum: str  # the SHA-256 of its model.safetensors

    def is_cached(self) -> bool:
        from huggingface_hub import try_to_load_from_cache

        return isinstance(try_to_load_from_cache(self.name, "model.safetensors", revision=self.revision), str)

    def file(self, name: str) -> Path:
        """From the cache, or else downloaded. Other weights than the pinned ones are refused."""
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        cached = try_to_load_from_cache(self.name, name, revision=self.revision)
        try:
            found = (
                cached
                if isinstance(cached, str)
                else hf_hub_download(self.name, name, revision=self.revision)
            )
        except Exception as error:  # the Hub's client and its two transports each have their own
            raise InputError(
                f"Cannot download {self.name}, which needs the network once. With no network, copy it "
                f"from another machine's Hugging Face cache. The cause: {first_sentence(error)}"
            ) from error
        if name == "model.safetensors":
            with Path(found).open("rb") as file:
                if hashlib.file_digest(file, "sha256").hexdigest() != self.checksum:
                    raise InputError(
                        f"{found} does not hold the weights of {self.name} that antitone's model was trained "
                        f"over. Delete it with `hf cache rm model/{self.name}`, and it is downloaded again."
                    )
        return Path(found)


def first_sentence(error: Exception) -> str:
    return re.split(r"\n|(?<=\.) ", str(error).strip())[0] or type(error).__name__


def is_hub_name(name: str) -> bool:
    """Whether it has the form OWNER/NAME, and is no path that exists."""
    return bool(re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name)) and not Path(name).exists()


def local_folder(name: str) -> Path | None:
    """The folder of that name, or else the model's folder in the Hugging Face cache."""
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json")
    except ValueError:  # not a name that the Hub allows
        return None
    return Path(config).parent if isinstance(config, str) else None


def refuse_mistyped_path(name: str) -> None:
    """Asking the Hub about a name tells it the name, and a stranger may own a model that is called so."""
    if not is_hub_name(name):
        return
    owner = name.partition("/")[0].lower()
    # A model is often saved under its encoder's owner's name, and holds no other model.
    folders = [
        each.name.lower()
        for each in Path().glob("*/")
        if not any(each.glob("antitone.json")) and not any(each.glob("config.json"))
    ]
    usual = owner.removesuffix("s") in _USUAL_FOLDERS.split()
    if (usual or get_close_matches(owner, folders, cutoff=0.8)) and not local_folder(name):
        raise InputError(
            f"{name} does not exist. It looks like a folder's path, so check its spelling and the folder "
            f"that you are in. If it is a model on the Hugging Face Hub, first run: hf download {name}"
        )
