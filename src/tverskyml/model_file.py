"""A fitted ``Tagger`` on disk: a skops archive, which holds data and no code, and a manifest."""

import io
import json
import zipfile
from importlib import metadata
from pathlib import Path
from typing import Any

import skops.io

from tverskyml._errors import UserError
from tverskyml._files import atomic_write
from tverskyml.datasets.files.layout import needed_features
from tverskyml.tagger import Tagger

# Raise this when a trusted class changes what it stores, and keep reading the older formats.
FORMAT_VERSION = 1
_MANIFEST = "tverskyml.json"
_TRUSTED = [
    f"tverskyml.{name}"
    for name in (
        "datasets.dataset.Dataset",
        "datasets.encoding.DateParts",
        "datasets.encoding.Encoder",
        "datasets.encoding.Indicators",
        "datasets.files.roles.Roles",
        "datasets.terms.Terms",
        "datasets.terms.Vocabulary",
        "decoding.averages.HeldOut",
        "estimators.exact.TverskyClassifier",
        "estimators.posterior.binning.Binner",
        "estimators.posterior.blend.Blend",
        "estimators.posterior.blend.BlendInContext",
        "estimators.posterior.boosting.BoostedTrees",
        "estimators.posterior.forest.Forest",
        "estimators.posterior.labels.LabelModel",
        "estimators.posterior.linear.LinearModels",
        "estimators.posterior.mixture.Mixture",
        "estimators.posterior.neighbours.Neighbours",
        "estimators.posterior.proposals.IndependentDraws",
        "estimators.posterior.proposals.SeenSets",
        "estimators.posterior.repeats.Repeats",
        "estimators.posterior.ridge.KernelRidge",
        "estimators.posterior.stacked.StackedPosterior",
        "estimators.posterior.units.Units",
        "estimators.scaling.Scaler",
        "tagger.Tagger",
    )
] + ["scipy.sparse._csr.csr_array", "scipy.sparse._csc.csc_array"]


def save_model(tagger: Tagger, path: Path) -> None:
    manifest = {
        "format_version": FORMAT_VERSION,
        "written_by": f"tverskyml {metadata.version('tverskyml')}",
        "columns": {name: tagger.kinds_[name] for name in needed_features(tagger.layout_)},
        "labels": list(tagger.layout_.label_names),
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
        if foreign := sorted(set(skops.io.get_untrusted_types(data=content)) - set(_TRUSTED)):
            raise UserError(
                f"{path}: the model file holds a foreign type, {foreign[0]!r}, so it is not "
                "loaded. Use a file that `tverskyml fit` wrote."
            )
        tagger = skops.io.loads(content, trusted=_TRUSTED)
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
