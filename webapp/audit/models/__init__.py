from webapp.audit.models.quality import PageQuality
from webapp.audit.models.rereading import VolumeGain

__all__ = ["PageQuality", "VolumeGain"]
