"""A fitted ``Tagger`` on disk: a skops archive, which holds data and no code, and a manifest."""

import copy
import io
import json
import zipfile
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

import skops.io

from tverskyml._compat.paths import current_path
from tverskyml._util.errors import UserError
from tverskyml._util.files import atomic_write
from tverskyml.datasets.files.layout import needed_features
from tverskyml.features.text_encoder import TextEncoder
from tverskyml.tagging.tagger import Tagger

# Raise this when a trusted class moves or changes what it stores, and keep reading older formats.
FORMAT_VERSION = 2
_MANIFEST = "tverskyml.json"
# Loading builds objects of these types and sets their attributes. Each is a class or a package.
_TRUSTED = (
    "tverskyml._compat.states.",
    "tverskyml.datasets.dataset.Dataset",
    "tverskyml.datasets.files.options.ReadOptions",
    "tverskyml.datasets.files.options.Remembered",
    "tverskyml.datasets.indicators.Indicators",
    "tverskyml.decoding.averages.HeldOut",
    "tverskyml.estimators.exact.TverskyClassifier",
    "tverskyml.estimators.posterior.",
    "tverskyml.estimators.scaling.Scaler",
    "tverskyml.features.",
    "tverskyml.tagging.tagger.Tagger",
    "scipy.sparse._csr.csr_array",
    "scipy.sparse._csc.csc_array",
)


def save_model(tagger: Tagger, path: Path) -> None:
    encoder = tagger.encoder_
    if not isinstance(encoder, TextEncoder | None):
        raise UserError(
            f"the encoder is a {type(encoder).__name__}, and a model file holds no code. Save "
            "this Tagger with joblib.dump, or fit it with a model's name or folder as the encoder."
        )
    tagger = copy.copy(tagger).set_params(encoder=encoder)  # with its revision, and no Path
    manifest = {
        "format_version": FORMAT_VERSION,
        "written_by": f"tverskyml {metadata.version('tverskyml')}",
        "columns": {name: tagger.kinds_[name] for name in needed_features(tagger.layout_)},
        "labels": list(tagger.layout_.label_names),
        "encoder": None if encoder is None else encoder.get_params(),
    }
    content = io.BytesIO()
    skops.io.dump(tagger, content, compression=zipfile.ZIP_DEFLATED, compresslevel=1)
    with zipfile.ZipFile(content, "a") as archive:
        archive.writestr(_MANIFEST, json.dumps(manifest, indent=1))
    with atomic_write(path) as file:
        file.write(content.getbuffer())


def load_model(path: Path) -> Tagger:
    content = path.read_bytes()
    try:
        _check_version(path, _manifest(path, content)["format_version"])
        named = skops.io.get_untrusted_types(data=content)
        if foreign := sorted(path for path in named if not _is_trusted(current_path(path))):
            raise UserError(
                f"{path}: the model file holds a foreign type, {foreign[0]!r}, so it is not "
                "loaded. Use a file that `tverskyml fit` wrote."
            )
        tagger = skops.io.loads(content, trusted=named)
        if not (isinstance(tagger, Tagger) and hasattr(tagger, "estimator_")):
            raise TypeError(f"it holds a {type(tagger).__name__}, not a fitted Tagger")
    except (UserError, MemoryError):
        raise
    except Exception as error:  # damage can surface in zipfile, zlib, json, NumPy or skops
        raise UserError(
            f"{path}: the model file is damaged ({str(error)[:200]}). "
            "Copy it again, or make it anew with `tverskyml fit`."
        ) from error
    return tagger


def _is_trusted(path: str) -> bool:
    """A class must be defined where the path says, or any imported name would pass."""
    module, _, name = path.rpartition(".")
    if not any(path.startswith(each) if each[-1] == "." else path == each for each in _TRUSTED):
        return False
    found = getattr(import_module(module), name, None)
    return isinstance(found, type) and found.__module__ == module


def _manifest(path: Path, content: bytes) -> Any:
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if _MANIFEST in archive.namelist():
                return json.loads(archive.read(_MANIFEST))
    raise UserError(
        f"{path}: this is not a model file, or it is damaged. `tverskyml fit` writes one; "
        "pickles and other foreign files are never loaded."
    )


def _check_version(path: Path, version: int) -> None:
    if version > FORMAT_VERSION:
        raise UserError(
            f"{path}: the model file has format {version}, which is newer than this tverskyml's "
            f"{FORMAT_VERSION}. Upgrade tverskyml."
        )
    if version < 1:
        raise ValueError(f"there is no format {version}")
