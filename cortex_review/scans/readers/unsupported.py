"""Files that look like scans but are in a form that is not read, and what to do about each."""

import re
from itertools import chain

from cortex_review.common.filetypes import PARTIAL_SUFFIXES, type_of

_CONVERT = "which is not read. Convert it to a single NIfTI file (.nii or .nii.gz)."
_UNPACK = "which is not looked into. If it holds scans, unpack it and add the folder."
_VOLUMES = {
    (".mha", ".mhd"): "a MetaImage volume",
    (".nrrd", ".nhdr"): "a NRRD volume",
    (".hdr", ".img"): "half of an Analyze or NIfTI pair",
    (".npy", ".npz"): "a NumPy array",
    (".mgh", ".mgz"): "a FreeSurfer volume",
    (".mnc",): "a MINC volume",
    (".h5", ".hdf5"): "an HDF5 file",
}
_PACKED = (".zip", ".tar", ".tgz", ".7z", ".rar", ".iso")
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_NO_SUFFIX = re.compile(r"[^.]*\d[^.]*|[^.]*(\.\d+)+")


def _bare_name(name: str) -> str:
    """The name in lower case, without the suffixes that a download or a compressor adds."""
    name = name.lower()
    for suffixes in (PARTIAL_SUFFIXES, _COMPRESSED):
        name = name.rpartition(".")[0] if name.endswith(suffixes) else name
    return name


def may_be_a_slice(name: str) -> bool:
    """Many exports give their images a number or a UID for a name, with no suffix."""
    return _bare_name(name).endswith((".dcm", ".dicom", ".ima")) or bool(
        _NO_SUFFIX.fullmatch(_bare_name(name))
    )


def may_be_a_volume(name: str) -> bool:
    return _bare_name(name).endswith((".nii", *_PACKED, *chain(*_VOLUMES)))


def other_half(name: str) -> str | None:
    """For the .img of a pair, the name of its .hdr, which is reported in its place."""
    header = re.sub(r"\.img(\.gz)?$", r".hdr\1", name)
    return header if header != name else None


def unsupported_fault(name: str, head: bytes) -> str | None:
    """The rest of a sentence that starts with the file's name. None if it does not look like a scan."""
    for suffixes, description in _VOLUMES.items():
        if _bare_name(name).endswith(suffixes):
            return f"is {description}, {_CONVERT}"
    found = type_of(head)
    kind = found.extension if found else ""
    if found and found.gzipped and kind == "dcm":
        return "is a DICOM file compressed with gzip. Unpack it with gunzip, and add the folder again."
    if kind == "nii" or _bare_name(name).endswith(".nii"):
        return "is a NIfTI volume, which is read only as a loose .nii or .nii.gz file. Unpack or rename it."
    if kind == "npy":
        return f"is a NumPy array, {_CONVERT}"
    if kind == "zip" and name.endswith(".zip"):
        return f"is a ZIP inside a ZIP, {_UNPACK}"
    if found and kind in ("tar", "7z", "rar"):
        return f"is {found.description}, {_UNPACK}"
    if _bare_name(name).endswith(_PACKED) or (name.endswith(_COMPRESSED) and may_be_a_slice(name)):
        return f"is an archive, {_UNPACK}"
    return None
