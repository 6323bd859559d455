"""Small papers to test on: PDFs drawn with reportlab, JATS, and packages.

Places on a page are in points from its top left corner, as in a record's box.
"""

import io
import random
import tarfile
import zipfile
from contextlib import contextmanager

from PIL import Image
from reportlab.lib.utils import ImageReader, simpleSplit
from reportlab.pdfgen.canvas import Canvas

WIDTH, HEIGHT = 612, 792
LEFT, RIGHT, COLUMN, FULL = 54, 316, 242, 504
"""Where the two columns start, the width of one, and the width of both."""
RED, GREEN, BLUE = (200, 30, 30), (30, 160, 30), (30, 30, 200)

FILLER = (
    "the cells were grown in medium and then washed twice before each sample was measured with care while "
    "protein levels rose after treatment although controls remained stable over several days of culture"
)


def sentences(words, seed=0):
    """Filler that reads like a sentence and differs with the seed."""
    return " ".join(random.Random(seed).choices(FILLER.split(), k=words)).capitalize() + "."


def picture(colour=RED, size=(400, 300)):
    """An image of one colour, but for a black corner at its top left."""
    image = Image.new("RGB", size, colour)
    image.paste((0, 0, 0), (0, 0, size[0] // 8, size[1] // 8))
    return image


def picture_bytes(colour=RED, size=(400, 300), format="PNG"):
    buffer = io.BytesIO()
    picture(colour, size).save(buffer, format)
    return buffer.getvalue()


class Pdf:
    """A paper under construction. Methods that set text return the baseline of the line that would follow."""

    def __init__(self, path, **options):
        self.path = path
        self.canvas = Canvas(str(path), pagesize=(WIDTH, HEIGHT), **options)
        self._seed = 0

    def line(self, text, x, y, size=10, font="Times-Roman", spacing=0):
        self.canvas.setFont(font, size)
        self.canvas.drawString(x, HEIGHT - y, text, charSpace=spacing)

    def text(self, text, x, y, width=COLUMN, size=10, font="Times-Roman", leading=1.2):
        for line in simpleSplit(text, font, size, width):
            self.line(line, x, y, size, font)
            y += leading * size
        return y

    def prose(self, top, bottom, columns=(LEFT, RIGHT), width=COLUMN, size=10, leading=1.2):
        """Running text whose baselines lie from `top` to `bottom`, ending in mid-sentence."""
        count = int((bottom - top) / (leading * size)) + 1
        for x in columns:
            self._seed += 1
            lines = simpleSplit(sentences(25 * count, self._seed), "Times-Roman", size, width)[:count]
            y = self.text("\n".join(lines), x, top, width, size, leading=leading)
        return y

    def caption(self, label, text, x, y, width=COLUMN, size=8, leading=1.2):
        """A bold label and its text, in smaller type than the prose."""
        indent = self.canvas.stringWidth(f"{label} ", "Helvetica-Bold", size)
        self.line(f"{label} ", x, y, size, "Helvetica-Bold")
        first = "".join(simpleSplit(text, "Helvetica", size, width - indent)[:1])
        self.line(first, x + indent, y, size, "Helvetica")
        return self.text(text[len(first) :].strip(), x, y + leading * size, width, size, "Helvetica", leading)

    def bitmap(self, box, colour=RED, pixels=(400, 300)):
        left, top, right, bottom = box
        image = ImageReader(picture(colour, pixels))
        self.canvas.drawImage(image, left, HEIGHT - bottom, right - left, bottom - top)

    def rectangle(self, box, fill=None):
        left, top, right, bottom = box
        self.canvas.saveState()
        self.canvas.setFillColorRGB(*(value / 255 for value in fill or (0, 0, 0)))
        self.canvas.rect(left, HEIGHT - bottom, right - left, bottom - top, stroke=not fill, fill=bool(fill))
        self.canvas.restoreState()

    def rule(self, left, right, y):
        self.canvas.line(left, HEIGHT - y, right, HEIGHT - y)

    def chart(self, box, colour=BLUE):
        """Vector bars with axes and their labels, filling the box."""
        left, top, right, bottom = box
        base, step = bottom - 16, (right - left - 24) / 4
        self.canvas.line(left + 24, HEIGHT - top, left + 24, HEIGHT - base)
        self.rule(left + 24, right, base)
        for index in range(4):
            x = left + 30 + index * step
            self.rectangle((x, base - (base - top) * (index + 1) / 5, x + step / 2, base), colour)
            self.line(f"Day {index}", x, bottom - 2, 7, "Helvetica")
            self.line(str(100 * index + 100), left, base - (base - top - 10) * index / 3, 7, "Helvetica")

    def table(self, box):
        """Three rules and rows of numbers, filling the box."""
        left, top, right, bottom = box
        for y in (top, top + 16, bottom):
            self.rule(left, right, y)
        for y in (top + 11, *range(top + 28, bottom - 2, 12)):
            for column in range(3):
                self.line(f"{y}.{column}", left + 4 + column * (right - left) / 3, y, 8, "Helvetica")

    @contextmanager
    def sideways(self):
        """Draw as on a landscape sheet that is printed a quarter turn anticlockwise."""
        self.canvas.saveState()
        self.canvas.transform(0, 1, -1, 0, HEIGHT, 0)
        yield
        self.canvas.restoreState()

    @contextmanager
    def form(self, name, shift=(0, 0), clip=None):
        """Draw into a form XObject, which is placed moved by `shift` and clipped to a box."""
        self.canvas.beginForm(name)
        yield
        self.canvas.endForm()
        with self.clipped(clip or (0, 0, WIDTH, HEIGHT)):
            self.canvas.translate(shift[0], -shift[1])
            self.canvas.doForm(name)

    @contextmanager
    def clipped(self, box):
        left, top, right, bottom = box
        self.canvas.saveState()
        path = self.canvas.beginPath()
        path.rect(left, HEIGHT - bottom, right - left, bottom - top)
        self.canvas.clipPath(path, stroke=0)
        yield
        self.canvas.restoreState()

    def page(self):
        self.canvas.showPage()

    def save(self):
        self.canvas.save()
        return self.path


def simple_pdf(path, captions=("A red square.",), first_line="", **options):
    """A two-column paper with a page for each caption. Its figures are red, green, blue, red, and so on."""
    pdf = Pdf(path, **options)
    pdf.line(first_line, LEFT, 50)
    for index, caption in enumerate(captions):
        pdf.bitmap((LEFT, 80, LEFT + 240, 260), (RED, GREEN, BLUE)[index % 3])
        pdf.caption(f"Figure {index + 1}.", caption, LEFT, 276)
        pdf.prose(340, 720, [LEFT])
        pdf.prose(88, 720, [RIGHT])
        pdf.page()
    return pdf.save()


def fig(label="Figure 1", caption="<p>A red square.</p>", href="f1", inner=""):
    """A JATS figure. Any part may be None."""
    parts = (
        label and f"<label>{label}</label>",
        caption and f"<caption>{caption}</caption>",
        href and f'<graphic xlink:href="{href}"/>',
        inner,
    )
    return f"<fig>{''.join(filter(None, parts))}</fig>"


def jats(body="", after="", meta="", doctype=""):
    """An article, PMC123 under CC BY, as bytes. `after` follows the body; `meta` joins the article's own."""
    return f"""<?xml version="1.0" encoding="UTF-8"?>{doctype}
<article xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:mml="http://www.w3.org/1998/Math/MathML">
<front><article-meta>
<article-id pub-id-type="pmc">123</article-id><article-id pub-id-type="doi">10.1234/own.5</article-id>
<title-group><article-title>Squares of several colours</article-title></title-group>
<permissions><license xlink:href="https://creativecommons.org/licenses/by/4.0/"/></permissions>{meta}
</article-meta></front><body>{body}</body>{after}</article>""".encode()


def write_files(folder, files):
    """Write `{name: bytes}` and return the first file's path."""
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder / next(iter(files))


def write_package(path, files, kind="tar"):
    """Write `{name: bytes}` as a gzipped tar or a zip."""
    if kind == "zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in files.items():
                archive.writestr(name, data)
    else:
        with tarfile.open(path, "w:gz") as archive:
            for name, data in files.items():
                member = tarfile.TarInfo(name)
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))
    return path


def colour_of(image):
    """Whichever of RED, GREEN and BLUE covers most of an image."""
    counts = image.convert("RGB").resize((32, 32), Image.Resampling.NEAREST).getcolors()

    def area(colour):
        return sum(n for n, seen in counts if max(abs(a - b) for a, b in zip(seen, colour, strict=True)) < 30)

    best = max((RED, GREEN, BLUE), key=area)
    return best if area(best) else None
