from webapp.audit.models.quality import PageQuality, Portion, VolumeQuality
from webapp.audit.models.rereading import VolumeGain

__all__ = ["PageQuality", "Portion", "VolumeGain", "VolumeQuality"]
