"""What sets the phantoms apart. The demo's traces describe these findings, so change both together."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Patient:
    scan_name: str
    seed: int
    fat_mm: float
    heart_scale: float = 1.0
    nodule: bool = False
    effusion: bool = False
    ground_glass: bool = False


PATIENTS = (
    Patient("synthetic_1_a_1.nii.gz", seed=1, fat_mm=9, nodule=True),
    Patient("synthetic_2_a_1.nii.gz", seed=2, fat_mm=13, effusion=True),
    Patient("synthetic_3_a_1.nii.gz", seed=3, fat_mm=17, heart_scale=1.36, ground_glass=True),
)
