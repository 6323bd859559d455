"""Images embedded in a page or a task."""

import base64
import io

from PIL.Image import Image

QUALITY = 80


def data_address(image: Image) -> str:
    """A `data:` address of the image as a JPEG, with nothing of its file's metadata."""
    image.save(jpeg := io.BytesIO(), "JPEG", quality=QUALITY, comment=b"")
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
