"""Label biomedical images by fusing several cues."""
